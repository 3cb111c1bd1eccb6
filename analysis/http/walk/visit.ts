// Follows one kind of request through all of a route's listeners.
import { SESSION_HEADER } from '../../catalog/http-exchange.js';
import { nodesIn } from '../../flow/reach.js';
import type { FunctionNode, Node } from '../../syntax/nodes.js';
import { closest, descendants, isFunction, isLoop, stringOf } from '../../syntax/tree.js';
import type { Route } from '../route.js';
import { enter } from './calls.js';
import { FALSE } from './conditions.js';
import { exchange, headerValue } from './request.js';
import { type Choice, constant, only, roleOf, WHOLE_BODY } from './terms.js';
import { type Shared, type Visitor, Walk } from './walk.js';

export class Visit {
  readonly walks = new Map<FunctionNode, Walk>();
  readonly entered: FunctionNode[] = [];
  private knownNodes: Node[] | undefined;

  /** @param earlier a visit with the same verb, whose walks serve again where they did not depend on the kind */
  constructor(
    route: Route,
    shared: Shared,
    readonly visitor: Visitor,
    earlier?: Visit,
  ) {
    for (const { node, takesPost } of route.listeners) {
      if ((!takesPost && visitor.verb === 'POST') || this.entered.includes(node)) continue;
      const known = earlier?.walks.get(node);
      const walk = known && !known.usesKind ? known : walkThrough(new Walk(route, shared, visitor), node);
      this.walks.set(node, walk);
      this.entered.push(...walk.entered);
    }
  }

  /** Every node of the statements that may run, without those of the functions that are not followed. */
  get nodes(): Node[] {
    this.knownNodes ??= [...new Set(this.entered)].flatMap((body) => nodesIn(body).filter((node) => this.runs(node)));
    return this.knownNodes;
  }

  /** Whether the innermost statement or branch around a node, or else its function, may run. */
  runs(node: Node): boolean {
    const isUnit = (each: Node): boolean =>
      (/(Statement|VariableDeclaration)$/.test(each.type) && !isLoopHead(each)) ||
      (isBranch(each) && this.reaches(each.parent));
    const unit = isUnit(node) ? node : closest(node, (each) => isUnit(each) || isFunction(each));
    return !unit || (isFunction(unit) ? this.entered.includes(unit) : this.reaches(unit));
  }

  reaches(node: Node): boolean {
    for (const { reached } of this.walks.values()) if (reached.has(node)) return true;
    return false;
  }

  /** Whether an expression is always true, or always false, for this kind of request. */
  verdictOn(node: Node): boolean | undefined {
    const verdicts = [...this.walks.values()].flatMap((walk) =>
      (walk.reached.get(node) ?? []).map(([path, value]) => {
        walk.path = path;
        const holds = walk.conditions.and(path, walk.truthOf(value, node));
        return holds === FALSE ? false : holds === path || undefined;
      }),
    );
    return verdicts.every((each) => each === verdicts[0]) ? verdicts[0] : undefined;
  }

  isSessionId(node: Node): boolean {
    const values = [...this.walks.values()].flatMap(({ reached }) => reached.get(node) ?? []);
    return values.some(([, value]) => value.some(([, term]) => roleOf(term) === 'id'));
  }
}

/** As in `known ? reuse() : open()` and `known ?? open()`. */
function isBranch(node: Node): boolean {
  const { parent } = node;
  if (parent?.type === 'ConditionalExpression') return parent.test !== node;
  const isLogical =
    parent?.type === 'LogicalExpression' ||
    (parent?.type === 'AssignmentExpression' && /^(&&|\|\||\?\?)=$/.test(parent.operator));
  return isLogical && parent.right === node;
}

const isLoopHead = ({ type, parent }: Node): boolean => type === 'VariableDeclaration' && isLoop(parent);

function walkThrough(walk: Walk, listener: FunctionNode): Walk {
  const result = enter(
    walk,
    listener,
    undefined,
    [0, 1, 2, 3].map((position) => argumentOf(walk, listener, position)),
  );
  walk.split(result, (term) => {
    if (term.kind === 'symbol' && term.node) walk.emit('answer', term.node, [], { status: term.status });
    else walk.emit('result', listener, [term]);
  });
  if (walk.ranHook !== FALSE) walk.emit('pass', listener, [], { when: walk.ranHook });
  return walk;
}

/** A framework that injects arguments is told which header to pass by a decorator. */
function argumentOf(walk: Walk, listener: FunctionNode, position: number): Choice {
  const decorators = listener.params[position]?.decorators ?? [];
  const isId = decorators.flatMap(descendants).some((node) => stringOf(node)?.toLowerCase() === SESSION_HEADER);
  if (position === 1 && walk.route.isBodyParser(listener)) return only(walk.symbol('the body', WHOLE_BODY));
  return isId ? headerValue(walk, constant(SESSION_HEADER))! : only(exchange(walk, position));
}
