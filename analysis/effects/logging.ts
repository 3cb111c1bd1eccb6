// Output that does no harm when repeated, and values that go nowhere else.
import { derive, type Facts } from '../flow/facts.js';
import { GLOBAL, isExternal } from '../flow/values.js';
import { nodesIn } from '../flow/reach.js';
import { askingBodiesOf } from '../asks/call-paths/call-paths.js';
import type { Node } from '../syntax/nodes.js';
import { bindingOf, referencesTo } from '../syntax/scope.js';
import { type Body, closest, isFunction, ownNodes, unwrap } from '../syntax/tree.js';
import { conductAt, Run, withCallees } from './effects.js';
import { mutationAt } from './mutation.js';

const loggers = derive(() => new Map<Body, boolean>());

/** The call of a statement that does nothing but log, through the console, a library or the project's own logger. */
export function isLogCall(facts: Facts, node: Node): boolean {
  if (node.type !== 'CallExpression' || callOfStatement(closest(node, isStatement)) !== node) return false;
  const conduct = conductAt(facts, node);
  const edges = facts.flow.edgesFrom(node);
  if (!edges.length) return conduct === 'log';
  return /^(pure|log)$/.test(conduct) && edges.every(({ how, target }) => how === 'call' && isLogger(facts, target));
}

const isStatement = (node: Node): boolean => /(Statement|Declaration)$/.test(node.type) || isFunction(node);

function callOfStatement(statement: Node | undefined): Node | undefined {
  let expression = statement?.type === 'ExpressionStatement' ? unwrap(statement.expression) : undefined;
  while (expression?.type === 'AwaitExpression' || expression?.type === 'UnaryExpression') {
    expression = unwrap(expression.argument);
  }
  return expression;
}

/** It may read the clock and a level that changes, since nothing comes of that but a line more or less. */
function isLogger(facts: Facts, body: Body): boolean {
  const known = loggers(facts);
  if (!known.has(body)) {
    const run = new Run(facts, askingBodiesOf(facts).has(body) ? [] : withCallees(facts, nodesIn(body)));
    const isHarmless = (node: Node): boolean => {
      if (node.type === 'ThrowStatement' || run.changesShared(node)) return false;
      return /^(pure|log)$/.test(conductAt(facts, node)) || readsClock(facts, node);
    };
    known.set(body, run.nodes.some((node) => conductAt(facts, node) === 'log') && run.nodes.every(isHarmless));
  }
  return known.get(body)!;
}

function readsClock(facts: Facts, node: Node): boolean {
  const callees = 'callee' in node ? facts.valuesOf(node.callee) : [];
  return callees.length > 0 && callees.every((each) => isExternal(each, GLOBAL, /^(Date(\.now)?|performance\.now)$/));
}

/** Whether the node's value ends up in log messages alone, directly or through constants. */
export function isOnlyLogged(facts: Facts, node: Node, seen: Set<Node> = new Set()): boolean {
  const statement = closest(node, isStatement);
  if (!statement || seen.has(statement)) return statement !== undefined;
  const call = callOfStatement(statement);
  const isDeclaration = statement.type === 'VariableDeclaration' && statement.declarations.length === 1;
  if (!isDeclaration && !(call && isLogCall(facts, call))) return false;
  // Anything else that the statement does may hang on the value too.
  const doesMore = (each: Node): boolean =>
    each !== call &&
    (facts.flow.edgesFrom(each).length > 0 ||
      !(conductAt(facts, each) === 'pure' || readsClock(facts, each)) ||
      mutationAt(facts, each) !== undefined);
  if (ownNodes(statement).some(doesMore)) return false;
  if (!isDeclaration) return true;
  const { id } = statement.declarations[0]!;
  if (id.type !== 'Identifier' || statement.parent.type === 'ExportNamedDeclaration') return false;
  seen.add(statement);
  return referencesTo(bindingOf(id)!).every((use) => isOnlyLogged(facts, use, seen));
}
