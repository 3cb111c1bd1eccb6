// What would go wrong if one node ran again in a later round.
import { derive, type Facts } from '../flow/facts.js';
import { GLOBAL, SDK, type Value } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { callOf, descendants, keyOf, methodCall, ownNodes, withWrappers } from '../syntax/tree.js';
import { isDeclaredPrimitive } from './conduct.js';
import { conductOf } from './library-calls.js';
import { conductAt, Run, withCallees } from './effects.js';
import { isOnlyLogged } from './logging.js';
import { isOpaque, propertyReadAt } from './mutation.js';
import { losesNarrowing } from './narrowing.js';
import { changesWhileServing } from './serving.js';

/** `read` is unstable too, but is a call whose result `once` can record. */
export type Hazard = 'effect' | 'change' | 'unseen' | 'unstable' | 'read';

export function effectAt(facts: Facts, run: Run, node: Node): Hazard | undefined {
  const conduct = conductAt(facts, node);
  if (conduct === 'write' || conduct === 'setup') return 'effect';
  if (run.changesShared(node) || movesSharedCursor(facts, run, node)) return 'change';
  return conduct === 'unknown' || goesThroughProxy(facts, node) ? 'unseen' : undefined;
}

export function instabilityAt(facts: Facts, run: Run, node: Node): Hazard | undefined {
  if (node.type === 'MemberExpression' && isDeclaredPrimitive(node.object)) return undefined;
  const conduct = conductAt(facts, node);
  const isUnstable =
    conduct === 'read' || changesWhileServing(facts).areReadAt(node, run) || readsLibraryState(facts, run, node);
  if (!isUnstable || isOnlyLogged(facts, node)) return undefined;
  return conduct === 'read' && canBeRecorded(facts, node) ? 'read' : 'unstable';
}

/** A generator, a stream and a global regular expression each remember how far they have been read. */
function movesSharedCursor(facts: Facts, run: Run, node: Node): boolean {
  const method = methodCall(node);
  if (method && /^(test|exec)$/.test(method.name)) {
    const pattern = definitionOf(method.object);
    const value = pattern.type === 'Literal' ? pattern.value : undefined;
    return value instanceof RegExp && (value.global || value.sticky) && !run.nodes.includes(pattern);
  }
  const { parent } = node;
  const isLoopedOver = parent?.type === 'ForOfStatement' && parent.right === node;
  const isTakenApart = parent?.type === 'VariableDeclarator' && parent.id.type === 'ArrayPattern';
  if (!isLoopedOver && !isTakenApart && parent?.type !== 'SpreadElement') return false;
  return facts.valuesOf(node).some((value) => {
    const isGenerator = value.kind === 'list' && value.node.type === 'YieldExpression';
    return (isGenerator || (isLoopedOver && parent.await && value.kind !== 'list')) && !run.made(value);
  });
}

/** The objects behind a proxy, and those that get an accessor at run time. */
const proxied = derive((facts): Set<Value> => {
  const proxies = facts.libraryCalls(GLOBAL, /^Proxy$/).map(({ site }) => site);
  const accessors = [...facts.flow.files]
    .filter(({ text }) => text.includes('definePropert'))
    .flatMap((file) => file.nodesOf('CallExpression'))
    .filter((call) => /^definePropert(y|ies)$/.test(methodCall(call)?.name ?? ''))
    .filter((call) => descendants(call).some((each) => each.type === 'Property' && /^[gs]et$/.test(keyOf(each) ?? '')));
  const targets = [...proxies, ...accessors].flatMap(({ arguments: [target] }) =>
    target ? facts.valuesOf(target) : [],
  );
  // Compilers pass exports on through getters, which the flow follows.
  const isModule = (value: Value): boolean => value.kind === 'object' && value.node.type === 'Program';
  return new Set(targets.filter((value) => !isOpaque(value) && !isModule(value)));
});

function goesThroughProxy(facts: Facts, node: Node): boolean {
  const subject = propertyReadAt(node)?.object ?? (node.type === 'CallExpression' ? node.callee : undefined);
  return subject !== undefined && facts.valuesOf(subject).some((value) => proxied(facts).has(value));
}

/** A library's object may change by itself, and each round is a request with an id of its own. */
function readsLibraryState(facts: Facts, run: Run, node: Node): boolean {
  if (!propertyReadAt(node) || callOf(node)) return false;
  const { parent } = withWrappers(node);
  if (parent.type === 'MemberExpression' && parent.object === withWrappers(node)) return false;
  if (parent.type === 'Property' && keyOf(parent) === 'relatedRequestId') return false;
  return facts.valuesOf(node).some((value) => {
    if (value.kind !== 'external') return false;
    if (value.module === SDK) return /^(Context\.(requestId|mcpReq\.id)$|Registered)/.test(value.path);
    const isInert =
      (value.module === GLOBAL && !value.path.startsWith('Abort')) ||
      !value.owner ||
      /^(pure|log)$/.test(conductOf(value));
    return !isInert && value.site !== undefined && !run.made(value);
  });
}

/** A replay skips the call with its arguments. Moving it into an arrow function must not strand an `await` either. */
function canBeRecorded(facts: Facts, call: Node): boolean {
  const inside = descendants(call);
  if (inside.some(({ type }) => type === 'AwaitExpression' || type === 'YieldExpression')) return false;
  const alone = new Run(facts, withCallees(facts, ownNodes(call)));
  if (alone.nodes.some((node) => alone.changesShared(node))) return false;
  return !call.file.isTypeScript || !losesNarrowing(call);
}
