// Which parts of a function may have run by the time it gets to a node.
import type { Node } from '../../syntax/nodes.js';
import { type Body, covers, isLoop, ownNodes } from '../../syntax/tree.js';
import { nodesIn } from '../../flow/reach.js';

/**
 * Everything that may run before `site` has its result, in source order. That takes in the site itself where it is in a loop.
 * @param settledAt the expression that waits for the site: whatever else it starts runs alongside
 */
export function nodesBefore(body: Body, site: Node, settledAt: Node = site): Node[] {
  const children = childrenIn(body);
  const found = new Set<Node>();
  const addAll = (node: Node): void => nodesUnder(node, children).forEach((each) => found.add(each));
  const addPassing = (node: Node): void =>
    nodesUnder(node, children, leavesFunction).forEach((each) => found.add(each));
  for (const child of children.get(site) ?? []) addAll(child);
  for (let at = site; at !== body; at = at.parent) {
    const { parent } = at;
    const siblings = children.get(parent)!.filter((each) => each !== at);
    const earlier = siblings.filter(({ start }) => start < at.start);
    if (isLoop(parent) && !('right' in parent && parent.right === at)) addPassing(parent);
    else if (parent.type === 'IfStatement' || parent.type === 'ConditionalExpression') {
      if (at !== parent.test) addAll(parent.test);
    } else if (parent.type === 'SwitchStatement' && at !== parent.discriminant) {
      addAll(parent.discriminant);
      for (const { test } of parent.cases) if (test) addAll(test);
      const cases = earlier.slice(1);
      cases.slice(cases.findLastIndex(endsCase) + 1).forEach(addPassing);
    } else if (parent.type === 'TryStatement') earlier.forEach(addAll);
    else if (covers(settledAt, parent) || isPatternOf(parent, at)) siblings.forEach(addAll);
    else if (
      parent.type === 'AssignmentExpression' &&
      parent.operator === '=' &&
      !parent.left.type.endsWith('Pattern')
    ) {
      children.get(parent.left)!.forEach(addAll);
    } else earlier.forEach(addPassing);
  }
  return [...found].sort((a, b) => a.serial - b.serial);
}

/** The default values in a pattern are worked out after what stands to their right. */
function isPatternOf(parent: Node, node: Node): boolean {
  if (parent.type === 'VariableDeclarator') return parent.id === node;
  return parent.type === 'AssignmentExpression' && parent.left === node;
}

const childrenByBody = new WeakMap<Body, Map<Node, Node[]>>();

function childrenIn(body: Body): Map<Node, Node[]> {
  let children = childrenByBody.get(body);
  if (children) return children;
  childrenByBody.set(body, (children = new Map()));
  for (const node of nodesIn(body)) {
    children.set(node, []);
    if (node !== body) children.get(node.parent)!.push(node);
  }
  return children;
}

function nodesUnder(top: Node, children: Map<Node, Node[]>, skips?: (node: Node, top: Node) => boolean): Node[] {
  const nodes = [top];
  for (const node of nodes) for (const child of children.get(node)!) if (!skips?.(child, top)) nodes.push(child);
  return nodes;
}

/** A branch that always returns or throws never gets to what follows it. */
function leavesFunction(node: Node, top: Node): boolean {
  const isBranch = node.parent.type === 'IfStatement' ? node !== node.parent.test : node.type === 'SwitchCase';
  const last = isBranch ? lastStatementOf(node) : undefined;
  if (last?.type !== 'ReturnStatement' && last?.type !== 'ThrowStatement') return false;
  // Under a `try`, even a `return` may end in the `catch`, and go on from there.
  for (let at = node; at !== top; at = at.parent) if (at.parent.type === 'TryStatement') return false;
  return !ownNodes(node).some(({ type }) => type === 'BreakStatement' || type === 'ContinueStatement');
}

function endsCase(node: Node): boolean {
  const last = lastStatementOf(node);
  if (last?.type === 'TryStatement') return endsCase(last.block) && (!last.handler || endsCase(last.handler.body));
  if (last?.type === 'IfStatement') return !!last.alternate && endsCase(last.consequent) && endsCase(last.alternate);
  return /^(Return|Throw|Break|Continue)Statement$/.test(last?.type ?? '');
}

export function lastStatementOf(node: Node): Node | undefined {
  const list = node.type === 'BlockStatement' ? node.body : node.type === 'SwitchCase' ? node.consequent : undefined;
  if (!list) return node;
  const last = list.at(-1);
  return last && lastStatementOf(last);
}
