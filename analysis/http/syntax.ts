// Small questions about code that deals with HTTP requests.
import type { Facts } from '../flow/facts.js';
import { functionsAmong } from '../flow/hidden-calls.js';
import type { Value } from '../flow/values.js';
import type { FunctionNode, Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, identifiersIn, referencesTo } from '../syntax/scope.js';
import {
  bare,
  bodyOf,
  contains,
  descendants,
  isInvocation,
  isWritten,
  keyOf,
  methodCall,
  statementOf,
  unwrap,
} from '../syntax/tree.js';

/** What a chain of members and calls starts from: `res` in `res.status(400).json()`. */
export function rootOf(node: Node): Node {
  const at = bare(node);
  if (at.type === 'MemberExpression') return rootOf(at.object);
  return at.type === 'CallExpression' ? rootOf(at.callee) : at;
}

export function variableOf(node: Node): Binding | undefined {
  const at = unwrap(node);
  return at.type === 'Identifier' ? bindingOf(at) : undefined;
}

/** The names along a chain: `this.log.info` gives `log` and `info`. */
export function namesIn(chain: Node): string[] {
  const at = bare(chain);
  if (at.type === 'Identifier') return [at.name];
  if (at.type === 'MemberExpression') return [...namesIn(at.object), keyOf(at) ?? '*'];
  return isInvocation(at) ? namesIn(at.callee) : [];
}

/** What an assignment, a count or a `delete` writes to. */
export function targetOf(node: Node): Node | undefined {
  if (node.type === 'AssignmentExpression') return unwrap(node.left);
  const isDelete = node.type === 'UnaryExpression' && node.operator === 'delete';
  return isDelete || node.type === 'UpdateExpression' ? unwrap(node.argument) : undefined;
}

export function functionsAt(facts: Facts, node: Node): FunctionNode[] {
  return functionsAmong(facts.valuesOf(node));
}

export function isContainer(value: Value): value is Value & { kind: 'object' | 'list' | 'map' } {
  return value.kind === 'object' || value.kind === 'list' || value.kind === 'map';
}

export function mentions(node: Node, test: (part: Node) => boolean): boolean {
  return descendants(node).some(test);
}

export function childrenOf(node: Node): Node[] {
  return descendants(node).filter((each) => each.parent === node);
}

export function declaredBy(statement: Node): Binding[] {
  const node = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
  const patterns = node?.type === 'VariableDeclaration' ? node.declarations.map(({ id }) => id) : [];
  const names = node && 'id' in node && node.id?.type === 'Identifier' ? [node.id] : patterns.flatMap(identifiersIn);
  return names.flatMap((name) => bindingOf(name) ?? []);
}

/** The expression that a variable holds at this use, where the assignment before it always runs. */
export function latestValueAt(use: Node): Node | undefined {
  const binding = use.type === 'Identifier' ? bindingOf(use) : undefined;
  if (!binding) return undefined;
  const writes = referencesTo(binding).filter(isWritten);
  const setting = writes.findLast((each) => each.end < use.start)?.parent;
  if (setting?.type !== 'AssignmentExpression' || setting.operator !== '=' || contains(setting, use)) return undefined;
  const statement = statementOf(setting);
  const isAlwaysRun =
    statement === setting.parent && contains(statement.parent, use) && bodyOf(setting) === bodyOf(use);
  return isAlwaysRun && writes.every((each) => bodyOf(each) === bodyOf(use)) ? setting.right : undefined;
}

/** The table and the key in `table[key]`, `table.get(key)` and the like. */
export function lookupAt(node: Node): { table: Node; key: Node | undefined } | undefined {
  if (node.type === 'MemberExpression' && node.computed) return { table: node.object, key: node.property };
  const { call, object, name = '' } = methodCall(node) ?? {};
  return /^(get|set|has|delete|includes|indexOf)$/.test(name) ? { table: object!, key: call!.arguments[0] } : undefined;
}
