// State that lives in a server which used to serve many requests, and would now be new for each.
import { withCallees } from '../effects/effects.js';
import { isInitialisation, type Mutation, mutationAt, originOf, withContents } from '../effects/mutation.js';
import { REGISTRATION } from '../flow/sdk-model.js';
import type { Value } from '../flow/values.js';
import { serversAt } from '../servers.js';
import type { Node } from '../syntax/nodes.js';
import { type Binding, bindingOf, isVariable } from '../syntax/scope.js';
import { bodyOf, excerptOf, methodCall } from '../syntax/tree.js';
import { type Obstacle, obstacle, type SessionReason } from './obstacle.js';
import type { Route } from './route.js';
import { keyedAccess } from './steps.js';
import { isLogging, namesIn } from './syntax.js';

type Found = Obstacle<SessionReason>;

/**
 * @param building every node that runs when the server is made
 * @param between what the route runs on a session's later requests
 */
export function stateInServer(route: Route, building: Set<Node>, between: Node[]): Found[] {
  const { facts, served } = route;
  const handlerBodies = route.handlers.flatMap(({ bodies }) => bodies);
  const lasting = lastingValues(route, building);
  // A helper that both run has variables and objects of its own in each run.
  const isBuilt = (node: Node | undefined): boolean => node !== undefined && building.has(node) && !served.has(node);
  const captured = capturedValues(route, building);
  const isState = (value: Value): boolean => {
    const origin = originOf(value);
    if (lasting.has(value) || !origin || route.stores.has(value)) return false;
    return building.has(origin) && captured.has(value) && (!served.has(origin) || isHeldByInstance(value, captured));
  };
  const subjectOf = ({ binding, values, target }: Mutation): Binding | Value | undefined => {
    if (!target) return binding && (isBuilt(binding.identifier) || isClosedOver(binding)) ? binding : undefined;
    const root = namesIn(target).length && values.some(({ kind }) => kind === 'data') ? rootBinding(target) : undefined;
    return values.find(isState) ?? (root && isBuilt(root.identifier) && root.kind !== 'parameter' ? root : undefined);
  };
  const isClosedOver = ({ identifier }: Binding): boolean =>
    building.has(identifier) && !handlerBodies.includes(bodyOf(identifier)) && !served.has(identifier);

  const inLoggers = loggerNodes(route);
  const found = new Map<unknown, Found>();
  for (const node of [...served, ...between]) {
    const mutation = inLoggers.has(node) ? undefined : mutationAt(facts, node);
    const subject = mutation && !isInitialisation(mutation) ? subjectOf(mutation) : undefined;
    if (!subject || found.has(subject) || (!served.has(node) && !isReadByHandlers(route, mutation!))) continue;
    found.set(
      subject,
      obstacle('state-in-server', node, excerptOf(mutation!.name ? node : (mutation!.target ?? node))),
    );
  }
  return [...found.values(), ...changesToServer(route, building), ...keyedByServer(route)];
}

function rootBinding(target: Node): Binding | undefined {
  let root = target;
  while (root.type === 'MemberExpression') root = root.object;
  return root.type === 'Identifier' ? bindingOf(root) : undefined;
}

/** What the module keeps, such as a lazily made singleton, is shared before and after. */
function lastingValues(route: Route, building: Set<Node>): Set<Value> {
  const stored = [...building].flatMap((node) => {
    const mutation = mutationAt(route.facts, node);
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

/** A class's field is made by the same code whoever makes the instance. */
function isHeldByInstance(value: Value, captured: Set<Value>): boolean {
  const origin = originOf(value)!;
  return origin.parent.type === 'PropertyDefinition' && captured.has(value);
}

/** A logger's buffers and counters are not the application's state. */
function loggerNodes({ facts, served }: Route): Set<Node> {
  const roots = [...served].filter(isLogging);
  const inside = new Set(withCallees(facts, roots));
  const isLoggersOwn = (node: Node): boolean => /log/i.test(node.file.name.split('/').at(-1)!);
  return new Set([...inside].filter(isLoggersOwn));
}

function isReadByHandlers({ facts, served }: Route, { binding, values, name }: Mutation): boolean {
  return [...served].some((node) => {
    if (binding) return node.type === 'Identifier' && bindingOf(node) === binding;
    if (node.type !== 'MemberExpression' || (name && namesIn(node).at(-1) !== name)) return false;
    return facts.valuesOf(node.object).some((each) => values.includes(each));
  });
}

/** Tools that are added, enabled or changed by a request. */
function changesToServer({ facts, served }: Route, building: Set<Node>): Found[] {
  const changes = /(\(\)\.(enable|disable|remove|update)|Server\(\)\.remove(Request|Notification)Handler)$/;
  return [...facts.sdkCalls(REGISTRATION), ...facts.sdkCalls(changes)]
    .filter(({ site, callee }) => {
      if (callee.path.startsWith('Client')) return false;
      const isOurs = served.has(site) || (callee.site !== undefined && building.has(callee.site));
      return isOurs && (served.has(site) || !building.has(site)) && !facts.isTest(site.file);
    })
    .filter(({ site }) => served.has(site) || /^(enable|disable|remove|update)$/.test(methodCall(site)?.name ?? ''))
    .map(({ site }) => obstacle('registers-in-request', site, excerptOf(site)));
}

function keyedByServer(route: Route): Found[] {
  const { facts, served } = route;
  const isPerSession = (node: Node): boolean => serversAt(facts, node).length > 0 || route.isTransport(node);
  return [...served].flatMap((node) => {
    const access = keyedAccess(node);
    return access?.writes && isPerSession(node)
      ? obstacle('keyed-by-server', access.node, excerptOf(access.store))
      : [];
  });
}
