// Proof 2: nothing that is made with the server, and that a handler can get at, is changed by one or comes out
// differently when it is made again.
import { makerOf } from '../../catalog/lookup.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { handedAwayAt, isChangedAnywhere } from '../../effects/changes.js';
import { isKnownToHoldState } from '../../effects/effects.js';
import { isLogCall } from '../../effects/logging.js';
import type { Place, Run } from '../../effects/state.js';
import { sourcesOf } from '../../effects/trace-back.js';
import { isOnlyLogged } from '../../effects/trace-forward.js';
import { isOpaque, originOf } from '../../flow/contents.js';
import type { Facts } from '../../flow/facts.js';
import { nodesReachedFrom } from '../../flow/reach.js';
import { GLOBAL, isExternal, LOST, SDK, type Value } from '../../flow/values.js';
import type { Handler } from '../../server/handlers.js';
import { serversAt } from '../../server/servers.js';
import type { Invocation, Node } from '../../syntax/nodes.js';
import {
  bodyOf,
  descendants,
  isClass,
  isInvocation,
  methodCall,
  ownNodes,
  statementOf,
  textOf,
} from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { isContainer } from '../syntax.js';
import { changedStateIn } from './changed-state.js';
import { madeUpValuesIn, openingChecksIn } from './made-up.js';
import { type EveryRequest, ServerLife } from './server-life.js';

/** @param built what runs each time that the server is made */
export function stateFaultsOf(facts: Facts, handlers: Handler[], built: Run, always?: EveryRequest): Fault[] {
  const life = new ServerLife(facts, handlers, built, always);
  const finders = [
    changedStateIn,
    unseenChangesIn,
    libraryObjectsIn,
    madeUpValuesIn,
    openingChecksIn,
    registrationsIn,
    closingsIn,
    connectionTestsIn,
    keysIn,
  ];
  return finders.flatMap((find) => find(life));
}

/** Code that cannot be followed, and that may get at something of the server's. */
function unseenChangesIn(life: ServerLife): Fault[] {
  const { facts, built, served } = life;
  const handed = served.nodes.filter((node) => handedAwayAt(facts, node).some((each) => life.madeOnlyOnce(each)));
  const hasLost = [...facts.flow.lostValues].some((each) => each.kind !== 'external' && built.executes(originOf(each)));
  const lost = hasLost && served.nodes.find((node) => isInvocation(node) && facts.valuesOf(node.callee).includes(LOST));
  const evaluated = served.nodes.filter((node) => node.type === 'CallExpression' && textOf(node.callee) === 'eval');
  return [...handed, ...evaluated, ...(lost ? [lost] : [])].map((node) => ({
    kind: 'lost-state',
    node,
    liftedBy: ['resettable'],
  }));
}

/** A library's object holds state unless the catalog says that it does not. */
function libraryObjectsIn(life: ServerLife): Fault[] {
  const { facts, built, served } = life;
  const calls = served.nodes.filter(isInvocation).filter((node) => effectKindAt(facts, node) === 'unknown');
  const values = calls.flatMap((call) => [call.callee, ...call.arguments]).flatMap((node) => facts.valuesOf(node));
  const isInherited = (call: Invocation): boolean =>
    facts
      .valuesOf(call.callee)
      .some((each) => each.kind === 'external' && each.module !== SDK && !!each.site && isClass(each.site));
  const instances = calls.filter(isInherited).flatMap((call) => facts.valuesOf(methodCall(call)?.object ?? call));
  const ofSubclasses = [...new Set(instances)]
    .filter((each) => life.madeOnlyOnce(each))
    .map((each): Fault => {
      return { kind: 'library-state', node: originOf(each)!, liftedBy: ['resettable'] };
    });
  const ofLibraries = [...new Set(values)].flatMap((value): Fault[] => {
    const node = value.kind === 'external' && value.module !== SDK && makerOf(value) ? value.site : undefined;
    if (!node || !built.executes(node) || served.executes(node)) return [];
    if (isKnownToHoldState(value)) return [{ kind: 'library-state', node, liftedBy: ['resettable'] }];
    const isUnknown = /^(unknown|write)$/.test(effectKindAt(facts, node));
    return isUnknown ? [{ kind: 'library-state', node, liftedBy: ['no-effect', 'resettable'] }] : [];
  });
  return [...ofSubclasses, ...ofLibraries];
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
  const closings = facts
    .sdkCalls(/(Server|ServerTransport)\(\)\.close$/)
    .filter(({ site, callee }) => served.executes(site) && built.executes(callee.site) && !served.executes(callee.site))
    .filter(({ site }) => !endsProcess(site));
  const inHandlers = new Set(closings.length ? nodesReachedFrom(facts, bodies) : []);
  return closings
    .filter(({ site }) => inHandlers.has(site))
    .map(({ site }) => ({ kind: 'closed-by-handler', node: site }));
}

/** Work that goes on while the client is connected would end with its request, or never. */
function connectionTestsIn({ facts, served }: ServerLife): Fault[] {
  const onlySends = (statement: Node): boolean =>
    statement.type === 'IfStatement' &&
    ownNodes(statement)
      .filter(isInvocation)
      .every((call) => facts.sdkValuesOf(call.callee).length > 0 || isLogCall(facts, call));
  return facts
    .sdkCalls(/^McpServer\(\)\.isConnected$/)
    .filter(({ site }) => served.executes(site) && !onlySends(statementOf(site)) && !isOnlyLogged(facts, site))
    .map(({ site }) => ({ kind: 'state-in-server', node: site, liftedBy: ['resettable'] }));
}

/** Tables and variables that outlive the server, and know a caller by the server or a part of it. */
function keysIn(life: ServerLife): Fault[] {
  const { facts, served } = life;
  const isPart = (value: Value): boolean =>
    (value.kind === 'object' || isExternal(value, GLOBAL, 'Symbol()')) && life.madeOnlyOnce(value);
  const isConnection = (node: Node): boolean =>
    serversAt(facts, node).length > 0 || facts.sdkValuesOf(node, /(Transport\(\)|\.transport)$/).length > 0;
  const holdsOwn = (node: Node): boolean => isConnection(node) || facts.valuesOf(node).some(isPart);
  const isOwn = (node: Node): boolean => isConnection(node) || (holdsOwn(node) && !facts.valuesOf(node).some(isOpaque));
  const isLasting = (table: Value): boolean => isContainer(table) && !served.executes(table.node);
  // Such as who holds a lock.
  const isKept = (node: Node): boolean => {
    const { bindings, properties } = sourcesOf(facts, node);
    const places: Place[] = [
      ...bindings.map((owner) => ({ owner })),
      ...properties.map(([owner, name]) => ({ owner, name })),
    ];
    return places.some(
      (place) => !life.belongsToServer(place.owner) && !served.owns(place.owner) && isChangedAnywhere(facts, place),
    );
  };
  return served.nodes.flatMap((node): Fault[] => {
    const { table, key } = lookupAt(node) ?? {};
    const isKeyed = key && facts.valuesOf(table!).some(isLasting) && isOwn(key);
    if (isKeyed) return [{ kind: 'keyed-by-server', node, subject: table }];
    const sides = comparedAt(node);
    const owner = sides.find((side, index) => isOwn(sides[1 - index]!) && holdsOwn(side) && isKept(side));
    return owner ? [{ kind: 'keyed-by-server', node, subject: owner }] : [];
  });
}

function lookupAt(node: Node): { table: Node; key: Node | undefined } | undefined {
  if (node.type === 'MemberExpression' && node.computed) return { table: node.object, key: node.property };
  const { call, object, name = '' } = methodCall(node) ?? {};
  return /^(get|set|has|includes|indexOf)$/.test(name) ? { table: object!, key: call!.arguments[0] } : undefined;
}

function comparedAt(node: Node): Node[] {
  return node.type === 'BinaryExpression' && /^[!=]==?$/.test(node.operator) ? [node.left, node.right] : [];
}
