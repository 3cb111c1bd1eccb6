// Proof 2: nothing that is made with the server, and that a handler can get at, is changed by one or comes out
// differently when it is made again.
import { makerOf } from '../../catalog/lookup.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { handedAwayAt } from '../../effects/changes.js';
import { effectAt, isKnownToHoldState } from '../../effects/effects.js';
import { isLogCall } from '../../effects/logging.js';
import { Run } from '../../effects/state.js';
import { isOnlyLogged } from '../../effects/trace-forward.js';
import { originOf } from '../../flow/contents.js';
import type { Facts } from '../../flow/facts.js';
import { functionsAmong } from '../../flow/hidden-calls.js';
import { nodesReachedFrom } from '../../flow/reach.js';
import { LOST, SDK } from '../../flow/values.js';
import type { Handler } from '../../server/handlers.js';
import { serversAt } from '../../server/servers.js';
import type { Invocation, Member, Node } from '../../syntax/nodes.js';
import {
  bodyOf,
  descendants,
  isClass,
  isInvocation,
  keyOf,
  methodCall,
  ownNodes,
  statementOf,
  textOf,
} from '../../syntax/tree.js';
import { definitionOf } from '../../syntax/scope.js';
import type { Fault } from '../fault.js';
import { isContainer, mentions } from '../syntax.js';
import { changedStateIn } from './changed-state.js';
import { keysIn } from './identity.js';
import { madeUpValuesIn } from './made-up.js';
import { openingChecksIn } from './opening-checks.js';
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
    closeOverridesIn,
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
  const isOwn = (node: Node): boolean =>
    facts.valuesOf(node).some((each) => isContainer(each) && life.madeOnlyOnce(each));
  const isUnseen = ({ bodies, expression }: Handler): boolean =>
    !bodies.length && mentions(definitionOf(expression), isOwn);
  const unseen = life.handlers.filter(isUnseen).map(({ expression }) => expression);
  return [...handed, ...evaluated, ...unseen, ...(lost ? [lost] : [])].map((node) => ({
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

/** The SDK closes the server after each 2026-07-28 request, where a session's server was closed once or never. */
function closeOverridesIn({ facts, handlers, built }: ServerLife): Fault[] {
  const servers = handlers.flatMap((each) => each.servers);
  const assigned = built.nodes.flatMap((node) => {
    const isClose =
      node.type === 'AssignmentExpression' && node.left.type === 'MemberExpression' && keyOf(node.left) === 'close';
    return isClose && serversAt(facts, (node.left as Member).object).length
      ? functionsAmong(facts.valuesOf(node.right))
      : [];
  });
  const members = [...new Set(servers)].flatMap(({ site }) => (isClass(site) ? site.body.body : []));
  const overrides = members.flatMap((each) =>
    each.type === 'MethodDefinition' && keyOf(each) === 'close' ? functionsAmong(facts.valuesOf(each.value)) : [],
  );
  return [...assigned, ...overrides].flatMap((close): Fault[] => {
    const run = new Run(facts, nodesReachedFrom(facts, [close]));
    const node = run.nodes.find(
      (each) => effectAt(facts, run, each) && !('callee' in each && facts.sdkValuesOf(each.callee).length),
    );
    return node ? [{ kind: 'done-on-closing', node, liftedBy: ['no-effect'], assumeAt: close }] : [];
  });
}
