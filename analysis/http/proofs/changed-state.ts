// What is made with a server and changed by its handlers, and so would be reset by each request.
import { changesWhileServing } from '../../asks/serving.js';
import { changesBy, mutationsOf } from '../../effects/changes.js';
import { cursorsMovedAt, movesSharedCursor } from '../../effects/cursors.js';
import { promisesSettledAt } from '../../effects/effects.js';
import { fillingsIn } from '../../effects/first-time.js';
import { changeAround, directionOf, type Mutation, mutationAt } from '../../effects/mutation.js';
import { isBinding, originOfOwner, type Place, placesChangedBy } from '../../effects/state.js';
import { type Sources, sourcesOf } from '../../effects/trace-back.js';
import { isOnlyLogged, isTestedByIf } from '../../effects/trace-forward.js';
import { isOpaque, propertyReadAt } from '../../flow/contents.js';
import { LOST, SDK, type Value } from '../../flow/values.js';
import type { Node } from '../../syntax/nodes.js';
import { bindingOf, isVariable } from '../../syntax/scope.js';
import { bodyOf, callOf, isFunction, isInvocation, methodCall } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { isContainer } from '../syntax.js';
import { memoAt } from './memos.js';
import type { ServerLife } from './server-life.js';

type Owner = Place['owner'];

const GIVES_WHAT_IT_HOLDS = /^(get|find|findLast|at|getStore|then|catch|finally)$/;

export function changedStateIn(life: ServerLife): Fault[] {
  const { facts, served, built } = life;
  // Memos come first, since what they hold may be changed elsewhere.
  const mutations = served.nodes
    .flatMap((node) => mutationAt(facts, node) ?? [])
    .filter((each) => !noteMemo(life, each));
  const found = new Map<Owner, Fault>();
  const own = mutations.map((mutation) => ({ mutation, owner: ownerChangedBy(life, mutation) }));
  for (const { mutation, owner } of [...own, ...changesFromOutside(life)]) {
    if (!owner) continue;
    const isQuota = isLimit(life, mutation);
    if (found.has(owner) && !isQuota) continue;
    const { node, target = node, name } = mutation;
    const made = [originOfOwner(owner)!].filter((each) => built.executes(each));
    const liftedBy: Fault['liftedBy'] = isQuota ? [] : ['resettable'];
    found.set(owner, {
      kind: 'state-in-server',
      node,
      subject: name ? node : target,
      via: made,
      liftedBy,
      assumeAt: made[0],
    });
  }
  const isOwn = (made: Node): boolean => built.executes(made) && !served.executes(made);
  const others = served.nodes.filter(
    (node) => movesOwnCursor(life, node) || promisesSettledAt(facts, node).some(isOwn),
  );
  return [
    ...found.values(),
    ...others.map((node): Fault => ({ kind: 'state-in-server', node, liftedBy: ['resettable'] })),
  ];
}

/** What handlers read of their server, and other code changes later, as the callback of a sign-in does. */
function changesFromOutside(life: ServerLife): { mutation: Mutation; owner: Owner }[] {
  const { facts, built, served } = life;
  const isOutside = ({ node }: Mutation): boolean =>
    !built.executes(node) && !served.executes(node) && changesWhileServing(facts).has(node);
  return served.nodes.flatMap((node) => {
    const read = propertyReadAt(node);
    const binding = node.type === 'Identifier' && isVariable(node) ? bindingOf(node) : undefined;
    const owners = read
      ? facts.valuesOf(read.object).filter((each) => isContainer(each) && life.madeOnlyOnce(each))
      : [];
    const places: Place[] =
      binding && life.belongsToServer(binding)
        ? [{ owner: binding }]
        : owners.map((owner) => ({ owner, name: read!.name }));
    const found = places.flatMap((place) =>
      mutationsOf(facts, place)
        .filter(isOutside)
        .map((mutation) => ({ mutation, owner: place.owner })),
    );
    return found.length && !isOnlyLogged(facts, callOf(node) ?? node) ? found : [];
  });
}

function noteMemo(life: ServerLife, mutation: Mutation): boolean {
  const filling = fillingsIn(life.facts, bodyOf(mutation.node)).find(({ write }) => write === mutation.node);
  const nodes = filling && ownerChangedBy(life, mutation) && memoAt(life.facts, life.served, mutation, filling);
  for (const node of nodes || []) life.memoised.add(node);
  return !!nodes;
}

/** A count that a handler tests is a quota, which no one can call free to start afresh. */
function isLimit({ facts, served }: ServerLife, mutation: Mutation): boolean {
  if (!directionOf(mutation)) return false;
  const changes = changesBy(facts, mutation);
  return served.nodes.some((node) => changes.areReadAt(node, served) && isTestedByIf(facts, changeAround(node)));
}

function movesOwnCursor(life: ServerLife, node: Node): boolean {
  const { facts, built, served, memoised } = life;
  const isOwn = (made: Node): boolean => memoised.has(made) || (built.executes(made) && !served.executes(made));
  if (cursorsMovedAt(facts, node).some(isOwn)) return true;
  const isOwnGenerator = (value: Value): boolean => value.kind === 'list' && life.belongsToServer(value);
  return movesSharedCursor(facts, served, node) && facts.valuesOf(node).some(isOwnGenerator);
}

/** The variable or the object of the server's that a mutation may change. */
function ownerChangedBy(life: ServerLife, mutation: Mutation): Owner | undefined {
  const { target, values } = mutation;
  const places = placesChangedBy(life.facts, mutation).filter(({ owner }) => life.belongsToServer(owner));
  if (!target) return places[0]?.owner;
  const request = values.find((each) => isOfOpeningRequest(life, each));
  if (request || (!places.length && !values.includes(LOST))) return request;

  // The flow merges a helper's calls, so the way from the server to the target has to be seen too.
  const sources = sourcesInServer(life, target);
  const holders = [...sources.bindings, ...sources.properties.map(([owner]) => owner)];
  const holder = holders.find((each) => life.belongsToServer(each));
  const isFromContext = sources.nodes.some((node) => methodCall(node)?.name === 'getStore');
  const isForEachRequest = ({ owner }: Place): boolean =>
    isFromContext && !!life.always?.executes(originOfOwner(owner));
  const object = places.find((place) => !place.holdsData && !isForEachRequest(place));
  // A function's name is declared inside it, so no holder shows.
  const isOnFunction = object && !isBinding(object.owner) && object.owner.kind === 'function';
  if (object && (holder || isOnFunction || isFromContext || sources.isOpen)) return object.owner;
  const isOwnData =
    values.some(isOpaque) && (sources.isOpen || sources.nodes.some((node) => makesForServer(life, node)));
  return isOwnData ? holder : undefined;
}

/** A handler's own parameter has what handlers pass, whatever the build passes to the same helper. */
function sourcesInServer({ facts, built, served }: ServerLife, target: Node): Sources {
  return sourcesOf(facts, target, (node, from) => {
    if (served.executes(node)) return true;
    return (
      !(from?.kind === 'parameter' && served.owns(from)) && (built.executes(node) || bodyOf(node).type === 'Program')
    );
  });
}

function makesForServer(life: ServerLife, node: Node): boolean {
  const { facts, built, memoised } = life;
  if (facts.valuesOf(node).some((each) => isOfOpeningRequest(life, each))) return true;
  if (!built.executes(node) && !memoised.has(node)) return false;
  if (!isInvocation(node)) return node.type === 'ObjectExpression' || node.type === 'ArrayExpression';
  return !facts.flow.edgesFrom(node).length && !GIVES_WHAT_IT_HOLDS.test(methodCall(node)?.name ?? '');
}

/** The request that opened a session lives on in a server that was given it, and so may what it was signed in with. */
function isOfOpeningRequest({ facts, built, served }: ServerLife, value: Value): boolean {
  if (value.kind !== 'external' || !value.site) return false;
  if (value.module === SDK) return /^Context\.(http\.)?authInfo/.test(value.path);
  const requests = facts.flow
    .edgesFrom(value.site)
    .map(({ target }) => (isFunction(target) ? target.params[0] : undefined));
  return /<\d>[^(]*$/.test(value.path) && requests.some((each) => built.executes(each) && !served.executes(each));
}
