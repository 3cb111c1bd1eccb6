// Functions that the language or a library runs where the source shows no call of them.
import type { Facts } from './facts.js';
import { GLOBAL, isExternal, type Value } from './values.js';
import type { FunctionNode, Node, NodeOf } from '../syntax/nodes.js';
import { descendants, isFunction, isWritten, keyOf, methodCall } from '../syntax/tree.js';
import { isReadWhole, withContents } from './contents.js';

type Definition = NodeOf<'Property' | 'MethodDefinition'>;

const CONVERTS = /^(toString|toJSON|valueOf)$/;
const SETTLES = /^(then|catch|finally)$/;
const PARSES = /^(safeP|p)arse(Async)?$/;

/** Setters, getters under a spread, conversions, iterators, thenables, and the callbacks of JSON and of schemas. */
export function hiddenCallsAt(facts: Facts, node: Node): FunctionNode[] {
  const membersOf = (owner: Node, test: (member: Definition) => boolean): FunctionNode[] =>
    definitionsOf(facts.valuesOf(owner)).flatMap((each) => (test(each) && isFunction(each.value) ? each.value : []));
  const isThenable = (member: Definition): boolean => SETTLES.test(keyOf(member) ?? '');
  const found = isReadWhole(facts, node) ? membersOf(node, runsOnWholeRead) : [];

  if (node.type === 'AwaitExpression') found.push(...membersOf(node.argument, isThenable));
  if (node.type === 'MemberExpression') {
    const name = keyOf(node);
    if (isWritten(node)) {
      found.push(...membersOf(node.object, (each) => each.kind === 'set' && (!name || keyOf(each) === name)));
    } else if (name === undefined) found.push(...membersOf(node.object, ({ kind }) => kind === 'get'));
  }
  if (node.type === 'CallExpression') {
    const method = methodCall(node);
    if (method && SETTLES.test(method.name)) found.push(...membersOf(method.object, isThenable));
    found.push(...functionsAmong(schemaCallbacksOf(facts, schemaParsedAt(node))));
    if (facts.valuesOf(node.callee).some((value) => isExternal(value, GLOBAL, /^JSON\./))) {
      const given = node.arguments.flatMap((argument) => facts.valuesOf(argument));
      const nested = definitionsOf([...withContents(given)]).filter(runsOnWholeRead);
      found.push(...functionsAmong(given), ...nested.flatMap(({ value }) => (isFunction(value) ? value : [])));
    }
  }
  return found;
}

function runsOnWholeRead(member: Definition): boolean {
  const name = keyOf(member);
  return name === undefined || CONVERTS.test(name) || (member.kind === 'get' && member.type === 'Property');
}

/** The members that these objects have or inherit, where the project writes them. */
export function definitionsOf(values: readonly Value[]): Definition[] {
  const objects = new Set(values.filter(({ kind }) => kind === 'object'));
  for (const { parents } of objects) for (const parent of parents?.values ?? []) objects.add(parent);
  return [...objects].flatMap((value) => {
    const node = value.kind === 'object' ? value.node : undefined;
    const members: Node[] =
      node?.type === 'ClassBody' ? node.body : node?.type === 'ObjectExpression' ? node.properties : [];
    return members.filter((each): each is Definition => each.type === 'Property' || each.type === 'MethodDefinition');
  });
}

export function functionsAmong(values: readonly Value[]): FunctionNode[] {
  return values.flatMap((value) => (value.kind === 'function' ? value.node : []));
}

const isZod = (value: Value): boolean => value.kind === 'external' && value.module.startsWith('zod');
const TAKES_CALLBACK = /^(default|prefault|catch|transform|preprocess|refine|superRefine|check|custom|overwrite)$/;

/** The transforms, refinements and defaults of the zod schemas in these expressions, a library's functions included. */
export function schemaCallbacksOf(facts: Facts, schemas: Node[]): Value[] {
  const built = new Set<Node>();
  const addSchemasIn = (node: Node): void => {
    for (const value of withContents(facts.valuesOf(node))) {
      if (value.kind === 'external' && value.site && isZod(value)) built.add(value.site);
    }
  };
  schemas.forEach(addSchemasIn);
  const callbacks = new Set<Value>();
  for (const site of built) {
    for (const node of descendants(site)) {
      if (node.type === 'Identifier' || node.type === 'CallExpression') addSchemasIn(node);
      const method = methodCall(node);
      const [given] = method && TAKES_CALLBACK.test(method.name) ? method.call.arguments : [];
      for (const value of given ? facts.valuesOf(given) : []) {
        const isLibraryFunction = value.kind === 'external' && !isZod(value) && !value.path.startsWith('process.');
        if (value.kind === 'function' || isLibraryFunction) callbacks.add(value);
      }
    }
  }
  return [...callbacks];
}

/** The schema in `schema.parse(input)`. */
export function schemaParsedAt(node: Node): Node[] {
  const method = methodCall(node);
  return method && PARSES.test(method.name) ? [method.object] : [];
}
