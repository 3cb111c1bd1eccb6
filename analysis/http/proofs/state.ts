// Proof 2: nothing that is made with the server, and that a handler can get at, is changed by one or comes out
// differently when it is made again.
import { makerOf } from '../../catalog/lookup.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { handedToPackageAt } from '../../effects/changes.js';
import { isKnownToHoldState } from '../../effects/effects.js';
import type { Run } from '../../effects/state.js';
import { isOpaque, originOf } from '../../flow/contents.js';
import type { Facts } from '../../flow/facts.js';
import { nodesReachedFrom } from '../../flow/reach.js';
import { GLOBAL, isExternal, LOST, SDK, type Value } from '../../flow/values.js';
import type { Handler } from '../../server/handlers.js';
import { serversAt } from '../../server/servers.js';
import type { Node } from '../../syntax/nodes.js';
import { bodyOf, descendants, isInvocation, methodCall } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { changedStateIn } from './changed-state.js';
import { madeUpValuesIn } from './made-up.js';
import { ServerLife } from './server-life.js';

/**
 * @param built what runs each time that the server is made
 * @param always the part of that which ran for every request before, too
 */
export function stateFaultsOf(facts: Facts, handlers: Handler[], built: Run, always?: Run): Fault[] {
  const life = new ServerLife(facts, handlers, built, always);
  const finders = [
    changedStateIn,
    unseenChangesIn,
    libraryObjectsIn,
    madeUpValuesIn,
    registrationsIn,
    closingsIn,
    keysIn,
  ];
  return finders.flatMap((find) => find(life));
}

/** Code that cannot be followed, and that may get at something of the server's. */
function unseenChangesIn(life: ServerLife): Fault[] {
  const { facts, built, served } = life;
  const handed = served.nodes.filter((node) => handedToPackageAt(facts, node).some((each) => life.madeOnlyOnce(each)));
  const hasLost = [...facts.flow.lostValues].some((each) => each.kind !== 'external' && built.executes(originOf(each)));
  const lost = hasLost && served.nodes.find((node) => isInvocation(node) && facts.valuesOf(node.callee).includes(LOST));
  return [...handed, ...(lost ? [lost] : [])].map((node) => ({ kind: 'lost-state', node, liftedBy: ['resettable'] }));
}

/** A library's object holds state unless the catalog says that it does not. */
function libraryObjectsIn({ facts, built, served }: ServerLife): Fault[] {
  const calls = served.nodes.filter(isInvocation).filter((node) => effectKindAt(facts, node) === 'unknown');
  const values = calls.flatMap((call) => [call.callee, ...call.arguments]).flatMap((node) => facts.valuesOf(node));
  return [...new Set(values)].flatMap((value): Fault[] => {
    const node = value.kind === 'external' && value.module !== SDK && makerOf(value) ? value.site : undefined;
    if (!node || !built.executes(node) || served.executes(node)) return [];
    if (isKnownToHoldState(value)) return [{ kind: 'library-state', node, liftedBy: ['resettable'] }];
    const isUnknown = /^(unknown|write)$/.test(effectKindAt(facts, node));
    return isUnknown ? [{ kind: 'library-state', node, liftedBy: ['no-effect', 'resettable'] }] : [];
  });
}

/** Tools that are added, enabled or changed by a request. */
function registrationsIn({ facts, handlers, built, served }: ServerLife): Fault[] {
  const added = handlers.filter(({ site, method }) => served.executes(site) && !method?.startsWith('notifications/'));
  const changed = facts
    .sdkCalls(/(\(\)\.(enable|disable|remove|update)|Server\(\)\.remove\w+Handler)$/)
    .filter(({ site, callee }) => served.executes(site) || (built.executes(callee.site) && !built.executes(site)));
  // A handler may build a whole server of its own, with the same code.
  const buildsAnother = handlers.some(({ servers }) => servers.some(({ site }) => served.executes(site)));
  return [...added, ...changed]
    .filter(({ site }) => !facts.isTest(site.file) && !(buildsAnother && built.executes(site)))
    .map(({ site }) => ({ kind: 'registers-in-request', node: site }));
}

/** Being closed is state too, unless the process ends with it. */
function closingsIn({ facts, handlers, built, served }: ServerLife): Fault[] {
  const endsProcess = (site: Node): boolean =>
    descendants(bodyOf(site)).some((node) => callsWithTrait(facts, node, 'endsProcess'));
  // A timer that the route sets only lets an idle session expire.
  const bodies = handlers.flatMap((each) => each.bodies);
  const isInHandler = (site: Node): boolean => nodesReachedFrom(facts, bodies).includes(site);
  return facts
    .sdkCalls(/(Server|ServerTransport)\(\)\.close$/)
    .filter(({ site, callee }) => served.executes(site) && built.executes(callee.site) && !served.executes(callee.site))
    .filter(({ site }) => !endsProcess(site) && isInHandler(site))
    .map(({ site }) => ({ kind: 'closed-by-handler', node: site }));
}

/** Tables that outlive the server, with the server or a part of it for a key. */
function keysIn(life: ServerLife): Fault[] {
  const { facts, served } = life;
  const isPart = (value: Value): boolean =>
    (value.kind === 'object' || isExternal(value, GLOBAL, 'Symbol()')) && life.madeOnlyOnce(value);
  const isOwn = (key: Node): boolean => {
    const values = facts.valuesOf(key);
    if (serversAt(facts, key).length || facts.sdkValuesOf(key, /(Transport\(\)|\.transport)$/).length) return true;
    return values.some(isPart) && !values.some(isOpaque);
  };
  const isLasting = (table: Value): boolean =>
    (table.kind === 'map' || table.kind === 'list') && !served.executes(table.node);
  return served.nodes.flatMap((node): Fault[] => {
    const { call, object, name = '' } = methodCall(node) ?? {};
    const key = /^(get|set|has|includes|indexOf)$/.test(name) ? call!.arguments[0] : undefined;
    const isKeyed = key && facts.valuesOf(object!).some(isLasting) && isOwn(key);
    return isKeyed ? [{ kind: 'keyed-by-server', node, subject: object }] : [];
  });
}
