// Follows statements, keeping the condition under which each runs.
import type { Node, NodeOf } from '../../syntax/nodes.js';
import { bindingOf } from '../../syntax/scope.js';
import { isLoop, isWritten, ownNodes } from '../../syntax/tree.js';
import { forEachItem } from './built-ins.js';
import { type Condition, FALSE, TRUE } from './conditions.js';
import { equality, evaluate } from './expressions.js';
import { assign } from './places.js';
import { statusIn } from './request.js';
import { type Choice, From, NOTHING, only } from './terms.js';
import type { Walk } from './walk.js';

export function run(walk: Walk, node: Node | null): void {
  if (!node || walk.path === FALSE) return;
  const { conditions } = walk;
  walk.reach(node);
  switch (node.type) {
    case 'BlockStatement':
      for (const statement of node.body) run(walk, statement);
      return;
    case 'ExpressionStatement':
      return void evaluate(walk, node.expression);
    case 'VariableDeclaration':
      for (const { id, init } of node.declarations) assign(walk, id, init ? evaluate(walk, init) : NOTHING, true);
      return;
    case 'IfStatement': {
      const holds = walk.truthOf(evaluate(walk, node.test), node.test);
      return void walk.branch([
        [holds, () => run(walk, node.consequent)],
        [conditions.not(holds), () => run(walk, node.alternate)],
      ]);
    }
    case 'ReturnStatement':
      return giveBack(walk, node.argument ? evaluate(walk, node.argument) : NOTHING);
    case 'ThrowStatement':
      return walk.raise(node, TRUE, { status: statusIn([walk.collapse(evaluate(walk, node.argument))]) });
    case 'BreakStatement':
    case 'ContinueStatement':
      return jump(walk, node);
    case 'TryStatement':
      return runTry(walk, node);
    case 'SwitchStatement':
      return withExit(walk, node, () => runSwitch(walk, node));
    case 'LabeledStatement':
      return withExit(walk, node, () => run(walk, node.body));
    case 'ForOfStatement':
    case 'ForInStatement':
      return runEach(walk, node);
    case 'ForStatement':
    case 'WhileStatement':
    case 'DoWhileStatement':
      return runLoop(walk, node);
  }
}

export function giveBack(walk: Walk, value: Choice): void {
  const { returned } = walk.frames.at(-1)!;
  for (const [when, term] of value) returned.push([walk.conditions.and(when, walk.path), term]);
  walk.path = FALSE;
}

/** `continue` leaves a loop's body, and `break` the loop. */
function jump(walk: Walk, { type, label }: NodeOf<'BreakStatement' | 'ContinueStatement'>): void {
  const exit = walk.exits.findLast(({ node }) => {
    if (label) return node.type === 'LabeledStatement' && node.label.name === label.name;
    return type === 'ContinueStatement' ? isLoop(node.parent) : isLoop(node) || node.type === 'SwitchStatement';
  })!;
  exit.when = walk.conditions.or(exit.when, walk.path);
  walk.path = FALSE;
}

function withExit(walk: Walk, node: Node, action: () => void): void {
  walk.exits.push({ node, when: FALSE });
  action();
  walk.path = walk.conditions.or(walk.path, walk.exits.pop()!.when);
}

function runTry(walk: Walk, { block, handler, finalizer }: NodeOf<'TryStatement'>): void {
  const { conditions, path: before } = walk;
  if (!handler) run(walk, block);
  else {
    // The `catch` is followed even where only the SDK can throw, so that it is known to be live code.
    walk.path = conditions.without(before, walk.sdkFails);
    const thrown = walk.attempt(() => run(walk, block));
    const after = walk.path;
    walk.path = conditions.or(thrown, conditions.and(before, walk.sdkFails));
    if (handler.param) assign(walk, handler.param, only(walk.symbol(`error ${walk.shared.name(handler)}`, 0)), true);
    run(walk, handler.body);
    walk.path = conditions.or(after, walk.path);
  }
  if (!finalizer) return;
  const after = walk.path;
  walk.path = before;
  run(walk, finalizer);
  walk.path = conditions.and(walk.path, after);
}

function runSwitch(walk: Walk, { discriminant, cases }: NodeOf<'SwitchStatement'>): void {
  const { conditions } = walk;
  const value = evaluate(walk, discriminant);
  let unmatched = walk.path;
  const starts = cases.map(({ test }): Condition | undefined => {
    if (!test) return undefined;
    const matches = conditions.and(unmatched, walk.truthOf(equality(walk, value, evaluate(walk, test), test), test));
    unmatched = conditions.without(unmatched, matches);
    return matches;
  });
  walk.path = FALSE;
  cases.forEach(({ consequent }, index) => {
    walk.path = conditions.or(walk.path, starts[index] ?? unmatched);
    for (const statement of consequent) run(walk, statement);
  });
  if (!starts.includes(undefined)) walk.path = conditions.or(walk.path, unmatched);
}

function runEach(walk: Walk, node: NodeOf<'ForOfStatement' | 'ForInStatement'>): void {
  const { left, body } = node;
  const isDeclared = left.type === 'VariableDeclaration';
  const items = evaluate(walk, node.right);
  const keys = (): Choice => only(walk.derived('keys', [walk.collapse(items)], From.Names));
  withExit(walk, node, () => {
    forEachItem(walk, node.type === 'ForOfStatement' ? items : keys(), node.right, (item, standsForMany) => {
      if (standsForMany) forget(walk, body);
      assign(walk, isDeclared ? left.declarations[0]!.id : left, item, isDeclared);
      withExit(walk, body, () => run(walk, body));
    });
  });
}

/** One round stands for all of them. */
function runLoop(walk: Walk, node: NodeOf<'ForStatement' | 'WhileStatement' | 'DoWhileStatement'>): void {
  const init = node.type === 'ForStatement' ? node.init : null;
  if (init?.type === 'VariableDeclaration') run(walk, init);
  else if (init) evaluate(walk, init);
  forget(walk, node);
  const holds = node.test ? walk.truthOf(evaluate(walk, node.test), node.test) : TRUE;
  const enters = node.type === 'DoWhileStatement' ? TRUE : holds;
  const round = (): void => {
    withExit(walk, node.body, () => run(walk, node.body));
    if (node.type === 'ForStatement' && node.update) evaluate(walk, node.update);
  };
  withExit(walk, node, () => {
    walk.branch([
      [enters, round],
      [walk.conditions.not(enters), () => {}],
    ]);
  });
}

/** An earlier round may have changed the variables that a loop sets. */
function forget(walk: Walk, loop: Node): void {
  for (const node of ownNodes(loop)) {
    const binding = node.type === 'Identifier' && isWritten(node) ? bindingOf(node) : undefined;
    const old = binding && walk.variables.get(binding);
    if (!old) continue;
    const later = walk.derived(`later ${walk.shared.name(binding)}`, [walk.collapse(old)]);
    walk.variables.set(binding, walk.updated(old, only(later)));
  }
}
