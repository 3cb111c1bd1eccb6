// Functions that the language or a library runs where the source shows no call of them.
import { deriveFor, type Facts } from './facts.js';
import { NONE } from './graph.js';
import { returnedExpressions } from './returns.js';
import { GLOBAL, isExternal, type Value } from './values.js';
import type { FunctionNode, Node, NodeOf } from '../syntax/nodes.js';
import { descendants, isFunction, isWritten, keyOf, methodCall } from '../syntax/tree.js';
import { isReadWhole, withAncestors, withContents } from './contents.js';

type Definition = NodeOf<'Property' | 'MethodDefinition'>;

const CONVERTS = /^(toString|toJSON|valueOf)$/;
const SETTLES = /^(then|catch|finally)$/;
const PARSES = /^(safeP|p)arse(Async)?$/;

/** Setters, getters under a spread, conversions, iterators, thenables, and the callbacks of JSON and of schemas. */
export function hiddenCallsAt(facts: Facts, node: Node): readonly FunctionNode[] {
  const onRead = isReadWhole(facts, node) ? membersOf(facts, node, runsOnWholeRead) : NONE;
  const own = hiddenCallsBy(facts, node);
  return own.length ? [...onRead, ...own] : onRead;
}

function hiddenCallsBy(facts: Facts, node: Node): readonly FunctionNode[] {
  switch (node.type) {
    case 'AwaitExpression':
      return membersOf(facts, node.argument, isThenable);
    case 'ForOfStatement':
      return stepsOfIterator(facts, node.right);
    case 'SpreadElement':
      return stepsOfIterator(facts, node.argument);
    case 'VariableDeclarator':
      return node.init && node.id.type === 'ArrayPattern' ? stepsOfIterator(facts, node.init) : NONE;
    case 'MemberExpression': {
      const name = keyOf(node);
      const isSetter = (each: Definition): boolean => each.kind === 'set' && (!name || keyOf(each) === name);
      if (isWritten(node)) return membersOf(facts, node.object, isSetter);
      return name === undefined ? membersOf(facts, node.object, ({ kind }) => kind === 'get') : NONE;
    }
    case 'CallExpression': {
      const method = methodCall(node);
      const schemas = schemaParsedAt(node);
      return [
        ...(method && SETTLES.test(method.name) ? membersOf(facts, method.object, isThenable) : NONE),
        ...(schemas.length ? functionsAmong(schemaCallbacksOf(facts, schemas)) : NONE),
        ...(facts.valuesOf(node.callee).some(isOfJson) ? callbacksOfJson(facts, node) : NONE),
      ];
    }
    default:
      return NONE;
  }
}

const isThenable = (member: Definition): boolean => SETTLES.test(keyOf(member) ?? '');
const isOfJson = (value: Value): boolean => isExternal(value, GLOBAL) && value.path.startsWith('JSON.');
const isObject = ({ kind }: Value): boolean => kind === 'object';

function membersOf(facts: Facts, owner: Node, test: (member: Definition) => boolean): readonly FunctionNode[] {
  const values = facts.valuesOf(owner);
  return values.some(isObject) ? functionsOf(definitionsOf(values).filter(test)) : NONE;
}

/** The `next` and `return` of an iterator that the project writes by hand. */
function stepsOfIterator(facts: Facts, iterable: Node): FunctionNode[] {
  const iterators = membersOf(facts, iterable, (member) => keyOf(member) === undefined).flatMap(returnedExpressions);
  return iterators.flatMap((each) => membersOf(facts, each, (member) => /^(next|return)$/.test(keyOf(member) ?? '')));
}

function functionsOf(members: Definition[]): FunctionNode[] {
  return members.flatMap(({ value }) => (isFunction(value) ? value : []));
}

function callbacksOfJson(facts: Facts, call: NodeOf<'CallExpression'>): FunctionNode[] {
  const given = call.arguments.flatMap((argument) => facts.valuesOf(argument));
  const found = functionsAmong(given);
  for (const value of withContents(given)) if (isObject(value)) found.push(...conversionsOf(facts, value));
  return found;
}

const conversionsOf = deriveFor((_facts, value: Value) => functionsOf(ownDefinitionsOf(value).filter(runsOnWholeRead)));

function runsOnWholeRead(member: Definition): boolean {
  const name = keyOf(member);
  return name === undefined || CONVERTS.test(name) || (member.kind === 'get' && member.type === 'Property');
}

/** The members that these objects have or inherit, where the project writes them. */
export function definitionsOf(values: readonly Value[]): Definition[] {
  return withAncestors(values.filter(isObject)).flatMap(ownDefinitionsOf);
}

function ownDefinitionsOf(value: Value): Definition[] {
  const node = value.kind === 'object' ? value.node : undefined;
  const members: Node[] =
    node?.type === 'ClassBody' ? node.body : node?.type === 'ObjectExpression' ? node.properties : [];
  return members.filter((each): each is Definition => each.type === 'Property' || each.type === 'MethodDefinition');
}

export function functionsAmong(values: readonly Value[]): FunctionNode[] {
  return values.flatMap((value) => (value.kind === 'function' ? value.node : []));
}

const isZod = (value: Value): boolean => value.kind === 'external' && value.module.startsWith('zod');
const TAKES_CALLBACK = /^(default|prefault|catch|transform|preprocess|refine|superRefine|check|custom|overwrite)$/;

/** The transforms, refinements and defaults of the zod schemas in these expressions, a library's functions included. */
export function schemaCallbacksOf(facts: Facts, schemas: Node[]): Value[] {
  const built = new Set(schemas.flatMap((schema) => schemasIn(facts, facts.valuesOf(schema))));
  const callbacks = new Set<Value>();
  for (const site of built) {
    const parts = partsOfSchema(facts, site);
    for (const inner of parts.schemas) built.add(inner);
    for (const callback of parts.callbacks) callbacks.add(callback);
  }
  return [...callbacks];
}

/** The calls of zod that made these values or anything in them. */
const schemasIn = deriveFor((_facts, values: readonly Value[]): Node[] =>
  [...withContents(values)].flatMap((value) => (value.kind === 'external' && isZod(value) && value.site) || []),
);

const partsOfSchema = deriveFor((facts, site: Node) => {
  const parts = { schemas: new Set<Node>(), callbacks: new Set<Value>() };
  for (const node of descendants(site)) {
    if (node.type !== 'Identifier' && node.type !== 'CallExpression') continue;
    for (const inner of schemasIn(facts, facts.valuesOf(node))) parts.schemas.add(inner);
    const method = methodCall(node);
    const [given] = method && TAKES_CALLBACK.test(method.name) ? method.call.arguments : [];
    for (const value of given ? facts.valuesOf(given) : []) {
      const isLibraryFunction = value.kind === 'external' && !isZod(value) && !value.path.startsWith('process.');
      if (value.kind === 'function' || isLibraryFunction) parts.callbacks.add(value);
    }
  }
  return parts;
});

/** The schema in `schema.parse(input)`. */
export function schemaParsedAt(node: Node): Node[] {
  const method = methodCall(node);
  return method && PARSES.test(method.name) ? [method.object] : [];
}
