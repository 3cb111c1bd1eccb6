// A 2026-07-28 request stands for both of an older client's: the one that opens a session, and those that use it.
// It has to meet the checks of both, and to get as far as a new transport.
import type { Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { ancestors, closest, contains, isFunction, isInvocation, numberOf, textOf, unwrap } from '../syntax/tree.js';
import { bodyTestedAt, isWidened } from './handshake-tests.js';
import type { Route } from './route.js';
import type { IdTrail } from './session-ids.js';
import { isOnResponse, kindOf, withCalls } from './steps.js';
import { childrenOf, isInCatch, mentions, namesIn, variableOf } from './syntax.js';
import { Walk } from './walk.js';

export interface Passage {
  /** An older client's `initialize`. */
  opening: Walk;
  /** Its later requests. */
  later: Walk;
  modern: Walk;
  /** The tests for the handshake that have to let 2026-07-28 through. */
  widened: Node[];
  /** The checks that a 2026-07-28 request would not meet. */
  skipped: Node[];
  /** The tests that would turn it away for having no session. */
  refusing: Node[];
  /** Whether it gets to a transport. */
  arrives: boolean;
  /** Whether all would be well if every request were taken for an opening one. */
  canAlwaysOpen: boolean;
}

/** Each choice of tests is tried, so their number is bounded. */
const MOST_TESTS = 6;

export function passageOf(route: Route, ids: IdTrail): Passage {
  const post = (hasSession: boolean, opens: (test: Node) => boolean): Walk =>
    new Walk(route, { method: 'POST', hasSession, opens });
  const opening = new Walk(route, { method: 'POST', hasSession: false, isHandshake: true, opens: () => true });
  const later = post(route.hasSessions, () => false);
  const isMet = (test: Node): boolean => opening.reached.has(test) || later.reached.has(test);
  const isWide = (test: Node): boolean => isWidened(route.facts, test);
  const open = route.entry.modern ? [] : [...route.openingTests].filter((test) => isMet(test) && bodyTestedAt(test));

  const widest = post(false, () => true);
  const tries = subsetsOf(route.hasSessions ? open.slice(0, MOST_TESTS) : []).map((widened) => {
    const modern = post(false, (test) => widened.includes(test) || (route.openingTests.has(test) && isWide(test)));
    const missed = [...new Set([...opening.reached, ...later.reached])].filter((node) => !modern.reached.has(node));
    const isStopped = missed.some((node) => opening.reached.has(node) && later.reached.has(node) && isInvocation(node));
    const gets = (nodes: Node[]): boolean => nodes.some((node) => modern.reached.has(node));
    // Tests that only settle the matter together have to be widened together.
    const isUnsettled = [...modern.reached].some((node) => {
      const isOpenLater = later.reached.has(node) && later.verdictOn(node) === undefined;
      const isSettled = widest.verdictOn(node) !== undefined && !isOpenLater;
      return isSettled && modern.verdictOn(node) === undefined;
    });
    const arrives =
      !isStopped && !isUnsettled && gets(route.handles) && (route.isTransportShared || gets(route.entry.transports));
    return {
      modern,
      widened,
      arrives,
      skipped: route.hasSessions ? checksAmong(route, ids, missed, modern, later) : [],
    };
  });
  const faults = ({ arrives, skipped }: (typeof tries)[number]): number => (arrives ? skipped.length : Infinity);
  const best = tries.reduce((a, b) => (faults(b) < faults(a) ? b : a));

  const isEveryTest = [...route.openingTests].every((test) => !isMet(test) || isWide(test) || open.includes(test));
  // A test that cannot be widened is the one cause of all that the request then misses.
  const isShutOut =
    !route.entry.modern &&
    !route.isTransportShared &&
    !best.arrives &&
    !isEveryTest &&
    !best.modern.reached.has(route.entry.site);
  if (isShutOut) return { opening, later, ...best, skipped: [], refusing: [], canAlwaysOpen: false };
  const refusing = refusalsOfNeither(route, best.modern, [opening, later]);
  return { opening, later, ...best, refusing, canAlwaysOpen: isEveryTest && faults(tries.at(-1)!) === 0 };
}

function refusalsOfNeither(route: Route, modern: Walk, others: Walk[]): Node[] {
  const answers = [...modern.reached].filter(
    (node) => !others.some(({ reached }) => reached.has(node)) && kindOf(route, node) === 'answer',
  );
  const tests = answers.flatMap((node) => {
    const guard = closest(node, (outer) => outer.type === 'IfStatement');
    return guard?.type === 'IfStatement' ? guard.test : [];
  });
  return [...new Set(tests)];
}

/** The smaller ones first. */
function subsetsOf(items: Node[]): Node[][] {
  const subsets = items.reduce<Node[][]>((all, item) => [...all, ...all.map((each) => [...each, item])], [[]]);
  return subsets.sort((a, b) => a.length - b.length);
}

/** One node for each branch with a check in it: the test that leads to a refusal, else the call itself. */
function checksAmong(route: Route, ids: IdTrail, missed: Node[], modern: Walk, later: Walk): Node[] {
  const own = new Set<Node>([...route.entry.connects, ...route.entry.transports]);
  const isMissed = new Set(missed);
  const isCheck = (node: Node): boolean => /^(answer|unknown)$/.test(kindOf(route, node)) && !modern.reached.has(node);
  const isFollowed = (node: Node): boolean =>
    route.facts.flow.edgesFrom(node).some(({ target }) => route.bodies.has(target) || isMissed.has(bodyIn(target)));
  const checks = missed.flatMap((node) => {
    const inside = isInvocation(node) && !isFollowed(node) ? withCalls(route, [node]) : [node];
    if (own.has(node) || isInCatch(node) || !inside.some(isCheck)) return [];
    const guard = closest(node, (outer) => outer.type === 'IfStatement' || isFunction(outer));
    if (guard?.type !== 'IfStatement') return node;
    if (contains(guard.test, node)) return guard.test;
    const isRefusal = inside.every((each) => !isCheck(each) || kindOf(route, each) === 'answer');
    if (isRefusal && later.verdictOn(guard.test) === undefined && guardsSessionOnly(route, ids, guard)) return [];
    return kindOf(route, node) === 'answer' ? guard.test : node;
  });
  const branchOf = (node: Node): Node => [node, ...ancestors(node)].findLast((each) => isMissed.has(each)) ?? node;
  const unmet = [...new Set(checks)].filter((node) => !isRepeated(node, modern));
  return unmet.filter((node) => unmet.find((other) => branchOf(other) === branchOf(node)) === node);
}

const bodyIn = (target: Node): Node => (isFunction(target) && target.body ? target.body : target);

/** Whether the way to a new session has the same check, on the same variables. */
function isRepeated(check: Node, modern: Walk): boolean {
  const isAlike = (a: Node, b: Node): boolean => {
    if (a.type !== b.type || isFunction(a)) return a.type === b.type;
    const [parts, others] = [childrenOf(a), childrenOf(b)];
    if (!parts.length) return textOf(a) === textOf(b) && variableOf(a) === variableOf(b);
    const isSameOperator = !('operator' in a) || ('operator' in b && a.operator === b.operator);
    return (
      isSameOperator && parts.length === others.length && parts.every((part, index) => isAlike(part, others[index]!))
    );
  };
  // A test that is false for this request is no check of it, and a refusal with no test of its own is not repeated.
  const isRun = (node: Node): boolean =>
    check.parent.type !== 'IfStatement' || (node.parent.type === 'IfStatement' && modern.verdictOn(node) === undefined);
  const isRefusal = check.type === 'ThrowStatement' || isOnResponse(check);
  return !isRefusal && [...modern.reached].some((node) => node !== check && isAlike(check, node) && isRun(node));
}

/** A refusal of an id that is malformed, has expired or is another caller's protects nothing but the session. */
function guardsSessionOnly(route: Route, ids: IdTrail, { test, consequent }: NodeOf<'IfStatement'>): boolean {
  const isOfSession = (node: Node): boolean =>
    mentions(definitionOf(node), (part) => ids.carriers.has(part) || route.isSession(part));
  const isNotFound = mentions(consequent, (node) => [404, 410].includes(numberOf(node) ?? 0));
  const isFine = (part: Node): boolean => {
    const node = unwrap(part);
    if (node.type === 'LogicalExpression') {
      const sides = [node.left, node.right];
      return node.operator === '||' ? sides.every(isFine) : sides.every(isOfSession) && sides.some(isFine);
    }
    if (node.type === 'BinaryExpression' && node.operator.startsWith('!=') && isOwnerTest(node, isOfSession))
      return true;
    const operand = node.type === 'UnaryExpression' ? unwrap(node.argument) : node;
    if (route.isSession(operand) || route.keyLookedUpAt(operand)) return true;
    const isFormat = isOfSession(node) && !mentions(node, (each) => route.isSession(each) || isKeyed(each, ids));
    return isFormat || (isNotFound && isOfSession(node));
  };
  return isFine(test);
}

function isOwnerTest({ left, right }: NodeOf<'BinaryExpression'>, isOfSession: (node: Node) => boolean): boolean {
  const isFixed = (node: Node): boolean =>
    definitionOf(node).type === 'Literal' || /^[A-Z]/.test(namesIn(node)[0] ?? '');
  return isOfSession(left) !== isOfSession(right) && !isFixed(left) && !isFixed(right);
}

/** Whether the node looks something up by the id, or has it looked up. */
function isKeyed(node: Node, ids: IdTrail): boolean {
  const source = definitionOf(node);
  if (source !== unwrap(node) && !ids.carriers.has(node)) return true;
  if (node.type === 'MemberExpression') return node.computed && ids.carriers.has(node.property);
  return (
    isInvocation(node) && !/(^|\.)(test|isArray|is[A-Z]?\w*(Id|UUID|Uuid)|validate)$/.test(namesIn(node).join('.'))
  );
}
