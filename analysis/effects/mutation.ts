import type { Facts } from '../flow/facts.js';
import { GLOBAL, type Value } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, bindingOf } from '../syntax/scope.js';
import { closest, isFunction, isWritten, keyOf, methodCall, unwrap, withWrappers } from '../syntax/tree.js';

export interface Mutation {
  node: Node;
  /** The variable that is assigned, where it is one that is declared. */
  binding?: Binding | undefined;
  /** The expression whose object is changed. */
  target?: Node;
  /** What that object may be. */
  values: readonly Value[];
  /** The property, where it is fixed. */
  name?: string | undefined;
}

const MUTATORS = /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear)$/;
/** Those of dates, URLs, headers, buffers and hashes. */
const GLOBAL_MUTATORS =
  /^(append|set(UTC)?(Time|FullYear|Month|Date|Hours|Minutes|Seconds|Milliseconds)|write[A-Z]\w+|update)$/;
const MUTATES_ARGUMENT =
  /^(Object\.(assign|definePropert(y|ies)|setPrototypeOf)|Reflect\.(set|(delete|define)Property))$/;
const LODASH_MUTATES = /\b(merge|assign|extend|set|unset|update|defaults|pull|remove)\w*\W*$/;

/** What a node changes by itself, without following calls. Declaring a variable is no change. */
export function mutationAt(facts: Facts, node: Node): Mutation | undefined {
  const of = (target: Node, name?: string): Mutation => ({ node, target, name, values: facts.valuesOf(target) });
  if (node.type === 'Identifier') {
    if (!isWritten(node)) return undefined;
    const binding = bindingOf(node);
    return binding?.identifier === node ? undefined : { node, binding, values: [] };
  }
  if (node.type === 'MemberExpression') return isWritten(node) ? of(node.object, keyOf(node)) : undefined;
  if (node.type !== 'CallExpression') return undefined;
  const [first] = node.arguments;
  if (first && facts.valuesOf(node.callee).some(mutatesArgument)) return of(first);
  const method = methodCall(node);
  if (!method) return undefined;
  const receivers = facts.valuesOf(method.object);
  // The project's own method of that name is followed like any other call.
  const values = MUTATORS.test(method.name)
    ? receivers.filter(({ kind }) => !/^(object|class|function)$/.test(kind))
    : receivers.filter((value) => GLOBAL_MUTATORS.test(method.name) && isBuiltIn(value));
  return values.length ? { node, target: method.object, values } : undefined;
}

function mutatesArgument(callee: Value): boolean {
  if (callee.kind !== 'external') return false;
  const { module, path } = callee;
  if (module === GLOBAL) return MUTATES_ARGUMENT.test(path);
  return module.startsWith('lodash') && LODASH_MUTATES.test(path || module);
}

function isBuiltIn(value: Value): boolean {
  if (value.kind !== 'external') return value.kind === 'data';
  return value.site !== undefined && (value.module === GLOBAL || value.module === 'node:crypto');
}

/** The whole of `count++` or `a.b = c`, given what is written. */
export function changeAround(node: Node): Node {
  const outer = withWrappers(node);
  const isTarget = node.type !== 'CallExpression' && isWritten(node);
  return isTarget && /^(Assignment|Update|Unary)Expression$/.test(outer.parent.type) ? outer.parent : node;
}

/** A value that stands for many: the flow cannot tell one piece of plain data from another. */
export function isOpaque({ kind }: Value): boolean {
  return kind === 'data' || kind === 'unknown' || kind === 'constant';
}

export function propertyReadAt(node: Node): { object: Node; name: string | undefined } | undefined {
  if (node.type === 'MemberExpression') return { object: node.object, name: keyOf(node) };
  const inPattern = node.parent?.type === 'ObjectPattern';
  return inPattern ? { object: node.parent, name: node.type === 'Property' ? keyOf(node) : undefined } : undefined;
}

/** Spread, looped over, turned into text, or handed to code that the analysis does not follow. */
export function isReadWhole(facts: Facts, node: Node): boolean {
  if (node.type === 'Program') return false;
  const outer = withWrappers(node);
  const { parent } = outer;
  switch (parent.type) {
    case 'CallExpression':
    case 'NewExpression':
      if (outer === parent.callee || facts.flow.edgesFrom(parent).some(({ how }) => how === 'call')) return false;
      return !facts.sdkValuesOf(node).length;
    case 'MemberExpression':
      return parent.object === outer && /^(join|toString|flat)$/.test(methodCall(parent.parent)?.name ?? '');
    case 'BinaryExpression':
      return !/^([!=]==|instanceof)$/.test(parent.operator);
    case 'VariableDeclarator':
      return parent.id.type === 'ArrayPattern';
    default:
      return /^(SpreadElement|For(Of|In)Statement|TemplateLiteral)$/.test(parent.type);
  }
}

/** Whether it only sets up an object that is still being constructed. */
export function isInitialisation({ node, target }: Mutation): boolean {
  if (!target || rootOf(target).type !== 'ThisExpression') return false;
  const owner = closest(node, isFunction)?.parent;
  return owner?.type === 'MethodDefinition' && owner.kind === 'constructor' && unwrap(target).type === 'ThisExpression';
}

/** `a` in `a.b[c].d`. */
function rootOf(node: Node): Node {
  const bare = unwrap(node);
  return bare.type === 'MemberExpression' ? rootOf(bare.object) : bare;
}

/** These values and all that is stored in them. */
export function withContents(values: Iterable<Value>, found: Set<Value> = new Set()): Set<Value> {
  const pending = [...values];
  for (let value; (value = pending.pop());) {
    if (found.has(value)) continue;
    found.add(value);
    for (const cell of [...(value.fields?.values() ?? []), ...(value.parents ? [value.parents] : [])]) {
      for (const each of cell.values) pending.push(each);
    }
  }
  return found;
}

/** The place that makes a value, where it is in the project. */
export function originOf(value: Value): Node | undefined {
  return value.kind === 'external' ? value.site : 'node' in value ? value.node : undefined;
}
