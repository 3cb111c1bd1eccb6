// State that lives in a server which used to serve many requests, and would now be new for each.
import { type Mutation, mutationAt } from '../effects/mutation.js';
import { isOpaque, originOf, withContents } from '../flow/contents.js';
import type { Facts } from '../flow/facts.js';
import { callersOf, nodesReachedFrom, withCallees } from '../flow/reach.js';
import { REGISTRATION } from '../flow/sdk-model.js';
import type { External, Value } from '../flow/values.js';
import { serversAt } from '../server/servers.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, definitionOf, isVariable } from '../syntax/scope.js';
import { bodyOf, descendants, excerptOf, methodCall, unwrap } from '../syntax/tree.js';
import { subjectNameOf } from './lifetime.js';
import { type Obstacle, obstacle, type SessionReason } from './obstacle.js';
import { readsAmong } from './reads.js';
import { effectAmong, gapFilledAt, isSetUpBy } from './rebuilding.js';
import type { Route } from './route.js';
import { traceMadeUpValues } from './session-ids.js';
import { isContainer, isLogging, namesIn, rootOf, variableOf } from './syntax.js';

type Found = Obstacle<SessionReason>;

/**
 * @param building every node that runs when the server is made
 * @param between what the route runs on a session's later requests
 */
export function stateInServer(route: Route, building: Set<Node>, between: Node[]): Found[] {
  const captured = capturedValues(route, building);
  for (const value of lastingValues(route, building)) captured.delete(value);
  return [
    ...changedState(route, building, captured, between),
    ...libraryState(route, building, captured),
    ...madeUpValues(route, building),
    ...changesToServer(route, building),
    ...keyedByServer(route, building, captured),
  ];
}

function changedState(route: Route, building: Set<Node>, captured: Set<Value>, between: Node[]): Found[] {
  const { facts, served } = route;
  // A helper that both run has variables and objects of its own in each run.
  const isBuilt = (node: Node): boolean => building.has(node) && !served.has(node);
  const isState = (value: Value): boolean => {
    if (value.kind === 'external' && value.owner && isState(value.owner)) return true;
    if (captured.has(value) && isOfOpeningRequest(route, value)) return true;
    const origin = originOf(value);
    if (!origin || !captured.has(value) || route.stores.has(value)) return false;
    return isBuilt(origin) || (building.has(origin) && isField(origin));
  };
  const stateIn = (target: Node): Binding | Value | undefined => {
    const values = facts.valuesOf(target);
    const found = values.find(isState);
    if (found || values.some(({ kind }) => !/^(data|unknown|constant)$/.test(kind))) return found;
    // Plain data has no identity, so it goes by what holds it.
    const holder = unwrap(target);
    if (holder.type === 'MemberExpression') return stateIn(holder.object);
    const binding = variableOf(holder);
    return binding && isBuilt(binding.identifier) && binding.kind !== 'parameter' ? binding : undefined;
  };
  const subjectOf = ({ binding, target }: Mutation): Binding | Value | undefined => {
    if (target) return isMadeInPlace(target) ? undefined : stateIn(target);
    return binding && isBuilt(binding.identifier) ? binding : undefined;
  };

  const exempt = new Set([...loggerNodes(route), ...levelSetters(route)]);
  const found = new Map<unknown, Found>();
  for (const node of [...served, ...between]) {
    const mutation = exempt.has(node) ? undefined : (mutationAt(facts, node) ?? stepOf(facts, node));
    const subject = mutation ? subjectOf(mutation) : undefined;
    if (!mutation || !subject || found.has(subject) || isReadThroughCache(route, mutation)) continue;
    const isLocal = 'identifier' in subject && bodyOf(subject.identifier) === bodyOf(node);
    if (!served.has(node) && (isLocal || !readsAmong(facts, served, mutation).length)) continue;
    found.set(subject, obstacle('state-in-server', node, subjectNameOf(mutation)));
  }
  return [...found.values()];
}

/** The request that opened a session lives on in the server that was given it, or a part of it. */
function isOfOpeningRequest({ facts, entry }: Route, value: Value): boolean {
  if (value.kind !== 'external' || !value.site || !/<\d>[^(]*$/.test(value.path)) return false;
  const routing = callersOf(facts, [bodyOf(entry.site)]);
  return facts.flow.edgesFrom(value.site).some(({ target }) => routing.has(target));
}

/** A copy that a function has just made is its own, whatever it was spread from. */
function isMadeInPlace(target: Node): boolean {
  const made = definitionOf(target);
  return /^(Object|Array)Expression$/.test(made.type) && bodyOf(made) === bodyOf(target);
}

/** `ids.next()` moves a generator on, and an abort is for good. */
function stepOf(facts: Facts, node: Node): Mutation | undefined {
  const { object, name } = methodCall(node) ?? {};
  const isOwnMethod = facts.flow.edgesFrom(node).length > 0;
  return /^(next|abort)$/.test(name ?? '') && !isOwnMethod
    ? { node, binding: variableOf(object!), values: [] }
    : undefined;
}

/** A class's field is made by the same code whoever makes the instance. */
function isField({ parent }: Node): boolean {
  return (
    parent.type === 'PropertyDefinition' ||
    (parent.type === 'AssignmentExpression' && rootOf(parent.left).type === 'ThisExpression')
  );
}

const KEEPS_STATE = /limit|cache|queue|store|emitter|lock|mutex|semaphore|throttle|bucket|database|lru/i;

const CONFIGURES = /^(log[iI]n|sign[iI]n|auth|connect|open|begin|use|select|set[A-Z]|add(Schema|Rule))/;

function libraryState({ facts, served }: Route, building: Set<Node>, captured: Set<Value>): Found[] {
  const isConfigured = ({ site }: External): boolean =>
    [...served].some((node) => {
      const { object, name = '' } = methodCall(node) ?? {};
      return CONFIGURES.test(name) && facts.valuesOf(object!).some((each) => originOf(each) === site);
    });
  const sites = [...captured].flatMap((value) => {
    if (value.kind !== 'external' || value.module.startsWith('<') || !value.site || !value.path.endsWith('()'))
      return [];
    const maker = { ...value, path: value.path.slice(0, -2) };
    if (maker.path.includes('()')) return [];
    const isStateful = KEEPS_STATE.test(`${value.module} ${value.path}`) || (isSetUpBy(maker) && isConfigured(value));
    return isStateful && building.has(value.site) && !served.has(value.site) ? value.site : [];
  });
  return [...new Set(sites)].map((site) => obstacle('library-state', site, excerptOf(site)));
}

function madeUpValues(route: Route, building: Set<Node>): Found[] {
  const { uses, holders } = traceMadeUpValues(route, building);
  const use = [...uses].find((each) => route.served.has(each) && !building.has(each) && !holders.has(each));
  return use ? [obstacle('made-up-in-server', use, excerptOf(use))] : [];
}

/** The migration runs a `logging/setLevel` handler again for each request that names a level. */
function levelSetters({ facts, handlers }: Route): Node[] {
  const run = (isSetter: boolean): Node[] =>
    nodesReachedFrom(
      facts,
      handlers.filter(({ method }) => (method === 'logging/setLevel') === isSetter).flatMap(({ bodies }) => bodies),
    );
  const setters = run(true);
  const others = new Set(setters.length ? run(false) : []);
  return setters.filter((node) => !others.has(node));
}

/** What the module keeps, such as a lazily made singleton or a caller's cart, is shared before and after. */
function lastingValues(route: Route, building: Set<Node>): Set<Value> {
  const stored = [...building].flatMap((node) => {
    const mutation = mutationAt(route.facts, node);
    const filling = gapFilledAt(node);
    const isInLastingMap = mutation?.values.every((each) => !building.has(originOf(each) ?? node));
    if (filling && isInLastingMap && !isSessionsOwn(route, filling.key)) return route.facts.valuesOf(filling.value);
    const isOuter = mutation?.binding && !building.has(mutation.binding.identifier);
    const isStatic = mutation?.values.some(({ kind }) => kind === 'class');
    const { parent } = node;
    const isLazy = (isOuter || isStatic) && parent.type === 'AssignmentExpression';
    return isLazy && !serversAt(route.facts, parent.right).length ? route.facts.valuesOf(parent.right) : [];
  });
  return withContents(stored);
}

/** What handlers can get at through `this` and the variables around them. */
function capturedValues({ facts, served }: Route, building: Set<Node>): Set<Value> {
  const isOuter = (node: Node): boolean => {
    if (node.type === 'ThisExpression') return true;
    const binding = node.type === 'Identifier' && isVariable(node) ? bindingOf(node) : undefined;
    return binding !== undefined && building.has(binding.identifier) && bodyOf(binding.identifier) !== bodyOf(node);
  };
  return withContents([...served].filter(isOuter).flatMap((node) => facts.valuesOf(node)));
}

/** A logger's buffers and counters are not the application's state. */
function loggerNodes({ facts, served }: Route): Set<Node> {
  const roots = [...served].filter(isLogging);
  const inside = new Set(withCallees(facts, roots));
  const isLoggersOwn = (node: Node): boolean => /log/i.test(node.file.name.split('/').at(-1)!);
  return new Set([...inside].filter(isLoggersOwn));
}

/** Tools that are added, enabled or changed by a request. */
function changesToServer({ facts, served, entry }: Route, building: Set<Node>): Found[] {
  const added = facts
    .sdkCalls(REGISTRATION)
    .filter(({ site, callee }) => !/^Client|Notification/.test(callee.path) && served.has(site));
  const changed = facts
    .sdkCalls(/(\(\)\.(enable|disable|remove|update)|Server\(\)\.remove\w+Handler)$/)
    .filter(({ site, callee }) => {
      return served.has(site) || (callee.site !== undefined && building.has(callee.site) && !building.has(site));
    });
  // A handler may build a whole server of its own, with the same code.
  const buildsAnother = entry.servers.some(({ site }) => served.has(site));
  return [...added, ...changed]
    .filter(({ site }) => !facts.isTest(site.file) && !(buildsAnother && building.has(site)))
    .map(({ site }) => obstacle('registers-in-request', site, excerptOf(site)));
}

function isSessionsOwn(route: Route, node: Node): boolean {
  return serversAt(route.facts, node).length > 0 || route.isTransport(node);
}

function keyedByServer(route: Route, building: Set<Node>, captured: Set<Value>): Found[] {
  const { facts, served } = route;
  const isOwnObject = (value: Value): boolean =>
    value.kind === 'object' && captured.has(value) && building.has(value.node) && !served.has(value.node);
  const isPerSession = (node: Node): boolean => {
    const values = facts.valuesOf(node);
    return isSessionsOwn(route, node) || (values.some(isOwnObject) && !values.some(isOpaque));
  };
  return [...served].flatMap((node) => {
    const { call, object, name = '' } = methodCall(node) ?? {};
    const key = /^(set|has|includes|indexOf)$/.test(name) ? call!.arguments[0] : undefined;
    const isLasting = key && facts.valuesOf(object!).some((each) => isContainer(each) && !served.has(each.node));
    const isKey = key && (name === 'set' || isLasting) && isPerSession(key);
    return isKey ? obstacle('keyed-by-server', node, excerptOf(object!)) : [];
  });
}

/** A map that is filled where it is read, from reads alone, gives the same answers when it starts empty. */
function isReadThroughCache(route: Route, mutation: Mutation): boolean {
  const { node, target } = mutation;
  const filling = target && /cache|memo(?!r)/i.test(namesIn(target).at(-1) ?? '') && gapFilledAt(node);
  if (!filling || effectAmong(route.facts, descendants(definitionOf(filling.value)))) return false;
  return readsAmong(route.facts, route.served, mutation).every((read) => bodyOf(read) === bodyOf(node));
}
