// The one judge of whether code has an effect. Replay and the proofs of a route both rest on it.
import { hasTrait, makerOf } from '../catalog/lookup.js';
import { isOpaque, originOf, propertyReadAt } from '../flow/contents.js';
import { derive, type Facts } from '../flow/facts.js';
import { withCallees } from '../flow/reach.js';
import { GLOBAL, isExternal, type Value } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { bindingOf } from '../syntax/scope.js';
import { bodyOf, descendants, keyOf, methodCall, unwrap } from '../syntax/tree.js';
import { effectKindAt } from './calls.js';
import { movesSharedCursor } from './cursors.js';
import { mutationAt } from './mutation.js';
import { Run } from './state.js';
import { sourcesOf } from './trace-back.js';

/**
 * - `write`: it certainly changes something outside the process. `change`: it may change the process's own state.
 * - `register`: it builds or configures an SDK object.
 * - `unproven`: it calls code that cannot be seen, which may do any of these.
 */
export type Effect = 'write' | 'change' | 'register' | 'unproven';

/** What one node of a run does to what the run does not own. Undefined means that it is shown to do nothing. */
export function effectAt(facts: Facts, run: Run, node: Node): Effect | undefined {
  const kind = effectKindAt(facts, node);
  if (kind === 'write' || kind === 'register') return kind;
  // A method such as `set` on a library's object may change the object, or just as well write to a server.
  if (kind === 'unknown' && methodCall(node)) {
    const receivers = facts.valuesOf(methodCall(node)!.object);
    if (receivers.some((each) => isKnownToHoldState(each) && !run.owns(each))) return 'change';
    if (!receivers.some(({ kind }) => kind === 'list' || kind === 'map')) return 'unproven';
  }
  if (
    kind !== 'log' &&
    ((run.changesShared(node) && !changesOwnArgument(facts, run, node)) ||
      movesSharedCursor(facts, run, node) ||
      promisesSettledAt(facts, node).some((made) => !run.executes(made)))
  )
    return 'change';
  return kind === 'unknown' || goesThroughProxy(facts, node) ? 'unproven' : undefined;
}

export function isKnownToHoldState(value: Value): boolean {
  const maker = value.kind === 'external' ? makerOf(value) : undefined;
  return maker !== undefined && hasTrait(maker, 'holdsState');
}

/**
 * The first node, through calls, that may change something which these nodes did not make.
 * `nodes` is every node that runs, as `ownNodes` gives them. Setting up SDK objects, reads and logs are no effects.
 */
export function firstEffectIn(facts: Facts, nodes: Node[]): Node | undefined {
  const run = new Run(facts, withCallees(facts, nodes));
  return run.nodes.find((node) => (effectAt(facts, run, node) ?? 'register') !== 'register');
}

/** The flow merges a helper's calls, but those that this run makes may all pass it what the run has made. */
function changesOwnArgument(facts: Facts, run: Run, node: Node): boolean {
  const { target, values } = mutationAt(facts, node)!;
  const name = target && unwrap(target);
  if (name?.type !== 'Identifier' || bindingOf(name)?.kind !== 'parameter') return false;
  const made = values.filter((each) => !isOpaque(each) && run.executes(originOf(each)));
  if (!made.length || !made.every((each) => run.owns(each))) return false;
  const calls = facts.flow.edgesTo(bodyOf(bindingOf(name)!.identifier)).filter(({ site }) => run.executes(site));
  const sources = sourcesOf(facts, name, (each, from) => from?.kind !== 'parameter' || run.executes(each));
  const isLiteral = (each: Node): boolean =>
    /^(Identifier|(Object|Array)Expression)$/.test(each.type) && run.executes(each);
  return (
    calls.length > 0 &&
    !sources.isOpen &&
    sources.nodes.every(isLiteral) &&
    sources.bindings.every((each) => run.owns(each))
  );
}

/** Where the promises are made whose `resolve` or `reject` the node calls. */
export function promisesSettledAt(facts: Facts, node: Node): Node[] {
  const callees = node.type === 'CallExpression' ? facts.valuesOf(node.callee) : [];
  return callees.flatMap((each) => (isExternal(each, GLOBAL, /^Promise<[01]>$/) && each.site) || []);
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
  if (!proxied(facts).size) return false;
  const subject = propertyReadAt(node)?.object ?? (node.type === 'CallExpression' ? node.callee : undefined);
  return subject !== undefined && facts.valuesOf(subject).some((value) => proxied(facts).has(value));
}
