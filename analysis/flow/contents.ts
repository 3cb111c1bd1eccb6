// Small questions about values, and about how an expression is read.
import type { Node } from '../syntax/nodes.js';
import { keyOf, methodCall, withWrappers } from '../syntax/tree.js';
import type { Facts } from './facts.js';
import { type External, SDK, type Value } from './values.js';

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
    case 'SpreadElement':
    case 'ForOfStatement':
    case 'ForInStatement':
    case 'TemplateLiteral':
      return true;
    default:
      return false;
  }
}

/** A value in the solved flow. Searches mark it, since a crowded heap leads to one value by thousands of ways. */
interface Container {
  value: Value;
  contents: Container[] | undefined;
  /** The number of the last search that found it. */
  foundBy: number;
}

const containers = new WeakMap<Value, Container>();
let searches = 0;

function containerOf(value: Value): Container {
  let container = containers.get(value);
  if (!container) containers.set(value, (container = { value, contents: undefined, foundBy: 0 }));
  return container;
}

function contentsOf({ fields, parents }: Value): Container[] {
  const contents: Container[] = [];
  for (const cell of [...(fields?.values() ?? []), parents]) {
    for (const value of cell?.values ?? []) contents.push(containerOf(value));
  }
  return contents;
}

/** These values and all that is stored in them. */
export function withContents(
  values: Iterable<Value>,
  found: Set<Value> = new Set(),
  isSealed?: (value: Value) => boolean,
): Set<Value> {
  const search = ++searches;
  const pending = Array.from(values, containerOf);
  for (let container; (container = pending.pop());) {
    if (container.foundBy === search) continue;
    container.foundBy = search;
    const { value } = container;
    if (found.has(value)) continue;
    found.add(value);
    if (isSealed?.(value)) continue;
    for (const each of (container.contents ??= contentsOf(value))) if (each.foundBy !== search) pending.push(each);
  }
  return found;
}

/** The place that makes a value, where it is in the project. */
export function originOf(value: Value): Node | undefined {
  return value.kind === 'external' ? value.site : 'node' in value ? value.node : undefined;
}

/** An argument that a library passes to a callback, or a part of one. */
export function isGivenByLibrary(value: Value): value is External {
  return value.kind === 'external' && value.module !== SDK && /<\d>[^(]*$/.test(value.path);
}

/** The values, and all that they inherit from. */
export function withAncestors(values: readonly Value[]): Value[] {
  const found = new Set(values);
  for (const { parents } of found) for (const parent of parents?.values ?? []) found.add(parent);
  return [...found];
}
