import type { Call, ClassNode, FunctionNode, Member, Node, NodeOf, Span } from './nodes.js';

export const FUNCTION_TYPES = ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'] as const;

export function isFunction(node: Node): node is FunctionNode {
  const { type } = node;
  return type === 'ArrowFunctionExpression' || type === 'FunctionExpression' || type === 'FunctionDeclaration';
}

export function isClass(node: Node): node is ClassNode {
  return node.type === 'ClassDeclaration' || node.type === 'ClassExpression';
}

export function isLoop(node: Node): boolean {
  return /^(For(In|Of)?|While|DoWhile)Statement$/.test(node.type);
}

export function textOf(node: Node): string {
  return node.file.text.slice(node.start, node.end);
}

export function contains(outer: Node, inner: Node): boolean {
  return outer.file === inner.file && covers(outer, inner);
}

export function covers(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** From the parent up to the program. */
export function ancestors(node: Node): Node[] {
  const found: Node[] = [];
  for (let at = node; at.type !== 'Program'; at = at.parent) found.push(at.parent);
  return found;
}

export function closest<Found extends Node>(node: Node, test: (node: Node) => node is Found): Found | undefined;
export function closest(node: Node, test: (node: Node) => boolean): Node | undefined;
export function closest(node: Node, test: (node: Node) => boolean): Node | undefined {
  for (let at = node.parent; at; at = at.parent) if (test(at)) return at;
  return undefined;
}

export function enclosingFunction(node: Node): FunctionNode | undefined {
  return closest(node, isFunction);
}

/** What runs a node: a function, a field's initialiser (as part of construction), or the module. */
export type Body = FunctionNode | Field | NodeOf<'Program'>;

export type Field = NodeOf<'PropertyDefinition' | 'AccessorProperty'>;

export const isField = (node: Node): node is Field =>
  node.type === 'PropertyDefinition' || node.type === 'AccessorProperty';

function isBody(node: Node): node is Body {
  switch (node.type) {
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
    case 'FunctionDeclaration':
    case 'Program':
      return true;
    case 'PropertyDefinition':
    case 'AccessorProperty':
      return !node.static;
    default:
      return false;
  }
}

export function bodyOf(node: Node): Body {
  let at = node.parent ?? node;
  while (!isBody(at)) at = at.parent;
  return at;
}

/** The statement that holds a node, or the node itself: the one that stands in a block, a case or the module. */
export function statementOf(node: Node): Node {
  let at = node;
  while (at.type !== 'Program' && !/^(BlockStatement|Program|SwitchCase|StaticBlock)$/.test(at.parent.type)) {
    at = at.parent;
  }
  return at;
}

/** The node and everything in it, in pre-order. */
export function descendants(node: Node): Node[] {
  return node.file.nodes.slice(node.serial, node.file.endOf(node.serial));
}

/** As `descendants`, without the insides of nested functions and fields, which run at some other time. */
export function ownNodes(node: Node): Node[] {
  const { file } = node;
  const { nodes } = file;
  const own = [node];
  for (let serial = node.serial + 1, end = file.endOf(node.serial); serial < end;) {
    const each = nodes[serial]!;
    own.push(each);
    serial = isBody(each) ? file.endOf(serial) : serial + 1;
  }
  return own;
}

/** The operand of a node that only annotates it: casts, `!`, an optional chain, a compiler's `(0, f)`. */
export function operandOf(node: Node): Node | undefined {
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
    case 'TSTypeAssertion':
    case 'TSInstantiationExpression':
    case 'ChainExpression':
      return node.expression;
    case 'SequenceExpression':
      return node.expressions.length === 2 && node.expressions[0]!.type === 'Literal' ? node.expressions[1] : undefined;
    default:
      return undefined;
  }
}

export function unwrap(node: Node): Node {
  const operand = operandOf(node);
  return operand ? unwrap(operand) : node;
}

/** The opposite of `unwrap`: the node with the casts around it. */
export function withWrappers(node: Node): Node {
  return node.type !== 'Program' && operandOf(node.parent) === node ? withWrappers(node.parent) : node;
}

/** The text of a string literal, or of a template with no holes. */
export function stringOf(node: Node | null | undefined): string | undefined {
  const bare = node && unwrap(node);
  if (bare?.type === 'Literal' && typeof bare.value === 'string') return bare.value;
  if (bare?.type === 'TemplateLiteral' && !bare.expressions.length) return bare.quasis[0]!.value.cooked ?? undefined;
  return undefined;
}

export function numberOf(node: Node): number | undefined {
  if (node.type === 'Literal' && typeof node.value === 'number') return node.value;
  const magnitude = node.type === 'UnaryExpression' && node.operator === '-' ? numberOf(node.argument) : undefined;
  return magnitude === undefined ? undefined : -magnitude;
}

/** The name that a member access reads or that a property declares, where it is fixed. */
export function keyOf(node: Member | { key: Node; computed: boolean }): string | undefined {
  const key = (node as Member).property ?? (node as { key: Node }).key;
  if (key.type === 'PrivateIdentifier') return `#${key.name}`;
  if (key.type === 'Identifier' && !node.computed) return key.name;
  return stringOf(key) ?? numberOf(key)?.toString();
}

export function propertyOf(object: NodeOf<'ObjectExpression'>, name: string): NodeOf<'Property'> | undefined {
  return object.properties.findLast((each): each is NodeOf<'Property'> => {
    return each.type === 'Property' && keyOf(each) === name;
  });
}

/** `object.name(...)`, taken apart. */
export function methodCall(node: Node): { call: Call; member: Member; object: Node; name: string } | undefined {
  if (node.type !== 'CallExpression') return undefined;
  const member = unwrap(node.callee);
  if (member.type !== 'MemberExpression') return undefined;
  const name = keyOf(member);
  return name === undefined ? undefined : { call: node, member, object: member.object, name };
}

/** The call whose callee is this node. */
export function callOf(callee: Node): Call | undefined {
  const outer = withWrappers(callee);
  return outer.parent.type === 'CallExpression' && outer.parent.callee === outer ? outer.parent : undefined;
}

/** Whether the node is assigned to, counted up or down, or deleted. */
export function isWritten(node: Node): boolean {
  const outer = withWrappers(node);
  const { parent } = outer;
  switch (parent.type) {
    case 'AssignmentExpression':
    case 'AssignmentPattern':
    case 'ForInStatement':
    case 'ForOfStatement':
      return parent.left === outer;
    case 'UnaryExpression':
      return parent.operator === 'delete';
    case 'Property':
      return parent.value === outer && parent.parent.type === 'ObjectPattern';
    default:
      return parent.type === 'UpdateExpression' || parent.type === 'ArrayPattern' || parent.type === 'RestElement';
  }
}

/** What a reader would call a function or a class. */
export function nameOf(node: Node): string | undefined {
  if ((isFunction(node) || isClass(node)) && node.id) return node.id.name;
  const { parent } = withWrappers(node);
  switch (parent?.type) {
    case 'VariableDeclarator':
      return parent.id.type === 'Identifier' ? parent.id.name : undefined;
    case 'AssignmentExpression':
      if (parent.left.type === 'MemberExpression') return keyOf(parent.left);
      return parent.left.type === 'Identifier' ? parent.left.name : undefined;
    case 'Property':
    case 'PropertyDefinition':
    case 'AccessorProperty':
    case 'MethodDefinition':
      return keyOf(parent);
    default:
      return undefined;
  }
}

/** A node's text on one line, short enough for a message. */
export function excerptOf(node: Node): string {
  const isCall = node.type === 'CallExpression' || node.type === 'NewExpression';
  const text = isCall ? `${node.type === 'NewExpression' ? 'new ' : ''}${textOf(unwrap(node.callee))}()` : textOf(node);
  const line = text.replace(/\s*\n\s*\./g, '.').replace(/\s+/g, ' ');
  return line.length > 60 ? `${line.slice(0, 59)}…` : line;
}

/** Without casts and `await`. */
export function bare(node: Node): Node {
  const inner = unwrap(node);
  return inner.type === 'AwaitExpression' ? bare(inner.argument) : inner;
}

export function isInvocation(node: Node): node is NodeOf<'CallExpression' | 'NewExpression'> {
  return node.type === 'CallExpression' || node.type === 'NewExpression';
}
