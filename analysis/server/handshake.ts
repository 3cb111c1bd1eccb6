// What a server learns from the `initialize` handshake, or does because of it.
import { functionsAmong } from '../flow/hidden-calls.js';
import { bySourceOrder, derive, type Facts } from '../flow/facts.js';
import { RUNTIME } from '../flow/values.js';
import { handlersOf } from './handlers.js';
import { type Server, serversAt, serversBehindCall, serversCalledAt, serversNear, serversOf } from './servers.js';
import type { Member, Node, NodeOf } from '../syntax/nodes.js';
import { type Body, callOf, isWritten, keyOf, stringOf, withWrappers } from '../syntax/tree.js';
import { readsNameOfUnseen } from './receivers.js';
import { isDead } from './unused.js';

export interface HandshakeUse {
  /** The call, the member that is assigned or read, or the registration. */
  node: Node;
  /**
   * - `capabilities`, `version`: the getters, or a read of the fields behind them. `bridged`: the runtime's stand-ins for them.
   * - `untraced`: a getter on an object whose origin cannot be seen. `private`: any other use of the SDK's fields.
   * - `initialized`: the hook, in either spelling. `initialize`: a handler of that request.
   */
  kind: 'capabilities' | 'version' | 'bridged' | 'untraced' | 'private' | 'initialized' | 'initialize';
  /** What runs, for a hook or a handler. */
  bodies: Body[];
  servers: Server[];
}

const GETTER = /^getClient(Capabilities|Version)$/;
const FIELDS = new Map<string, HandshakeUse['kind']>([
  ['_clientCapabilities', 'capabilities'],
  ['_clientVersion', 'version'],
]);
const PRIVATE = /^_(clientCapabilities|clientVersion|oninitialize)$/;

export const handshakeUsesOf = derive((facts): HandshakeUse[] => {
  const getters = [
    ...facts.sdkCalls(/^Server\(\)\.getClient(Capabilities|Version)$/),
    ...facts.libraryCalls(RUNTIME, /^client(Capabilities|Version)$/),
  ].map(({ site, callee }): HandshakeUse => {
    const kind = callee.module === RUNTIME ? 'bridged' : callee.path.endsWith('Version') ? 'version' : 'capabilities';
    return { node: site, kind, bodies: [], servers: serversBehindCall(facts, site) };
  });
  const handlers = handlersOf(facts).flatMap(({ site, method, bodies, servers }): HandshakeUse[] => {
    const kind = method === 'initialize' ? method : method === 'notifications/initialized' ? 'initialized' : undefined;
    return kind ? [{ node: site, kind, bodies, servers }] : [];
  });
  const files = [...facts.flow.files];
  const reads = files
    .flatMap((file) => file.nodesOf('MemberExpression'))
    .flatMap((each) => memberUse(facts, each) ?? []);
  const keys = files
    .filter(({ text }) => /oninitialized|getClient|_client/.test(text))
    .flatMap((file) => [
      ...file.nodesOf('Property'),
      ...file.nodesOf('PropertyDefinition'),
      ...file.nodesOf('MethodDefinition'),
    ])
    .flatMap((each) => keyUse(facts, each) ?? []);
  return [...getters, ...handlers, ...reads, ...keys]
    .filter(({ node, kind }) => !facts.isTest(node.file) && !(kind === 'untraced' && isDead(facts, node)))
    .sort((a, b) => bySourceOrder(a.node, b.node));
});

/** What runs when a client has initialised. */
export function initializedHooksOf(facts: Facts): Body[] {
  return handshakeUsesOf(facts).flatMap(({ kind, bodies }) => (kind === 'initialized' ? bodies : []));
}

function memberUse(facts: Facts, node: Member): HandshakeUse | undefined {
  const name = keyOf(node);
  if (name === undefined) return computedUse(facts, node);
  if (name !== 'oninitialized') return readOf(facts, node, node.object, name);
  const servers = serversMeantBy(facts, node.object);
  return servers && assignedTo(node) && hook(facts, node, assignedTo(node)!, servers);
}

function keyUse(
  facts: Facts,
  node: NodeOf<'Property' | 'PropertyDefinition' | 'MethodDefinition'>,
): HandshakeUse | undefined {
  const name = keyOf(node) ?? '';
  if (node.parent.type === 'ObjectPattern') return readOf(facts, node, node.parent, name);
  if (name !== 'oninitialized' || !node.value) return undefined;
  // A subclass's own member, or an object that is assigned onto the server.
  const { parent } = node.parent;
  const servers = serversOf(facts).filter((server) => {
    return (
      server.site === parent || (parent.type === 'CallExpression' && serversCalledAt(facts, parent).includes(server))
    );
  });
  return servers.length ? hook(facts, node.key, node.value, servers) : undefined;
}

function hook(facts: Facts, node: Node, value: Node, servers: Server[]): HandshakeUse {
  return { node, kind: 'initialized', bodies: functionsAmong(facts.valuesOf(value)), servers };
}

function assignedTo(node: Node): Node | undefined {
  const { parent } = withWrappers(node);
  return isWritten(node) && parent.type === 'AssignmentExpression' ? parent.right : undefined;
}

/** An object that is neither the SDK's nor the project's own may be any server, as one from a container may. */
function serversMeantBy(facts: Facts, object: Node): Server[] | undefined {
  if (facts.sdkValuesOf(object, /^Server\(\)$/).length) return serversAt(facts, object);
  const values = facts.valuesOf(object);
  if (values.every(({ kind }) => kind === 'unknown')) return serversNear(facts, object);
  const isLost = !facts.sdkValuesOf(object).length && values.some(({ kind }) => /^(unknown|external|data)$/.test(kind));
  const near = isLost ? serversNear(facts, object) : [];
  return near.length ? near : undefined;
}

function readOf(facts: Facts, node: Node, object: Node, name: string): HandshakeUse | undefined {
  if (!PRIVATE.test(name) && !GETTER.test(name)) return undefined;
  const servers = serversMeantBy(facts, object);
  if (PRIVATE.test(name)) {
    const isRead =
      node.type === 'MemberExpression' && !isWritten(node) && facts.sdkValuesOf(object, /^Server\(\)$/).length;
    return servers && { node, kind: (isRead && FIELDS.get(name)) || 'private', bodies: [], servers };
  }
  const isTraced = facts.sdkValuesOf(node).length > 0 || functionsAmong(facts.valuesOf(node)).length > 0;
  if (isTraced || isWritten(node) || withWrappers(node).parent.type === 'UnaryExpression') return undefined;
  // An object that is known by its type alone lacks the method too.
  const meant =
    servers ?? (facts.valuesOf(node).length || facts.sdkValuesOf(object).length ? undefined : serversNear(facts, node));
  const call = callOf(node);
  return (
    meant && {
      node: call ?? node,
      kind: call && readsNameOfUnseen(facts, call) ? 'version' : 'untraced',
      bodies: [],
      servers: meant,
    }
  );
}

/** A computed name counts where the file spells out what it may be. */
function computedUse(facts: Facts, node: Member): HandshakeUse | undefined {
  if (!facts.sdkValuesOf(node.object, /^Server\(\)$/).length) return undefined;
  const servers = serversAt(facts, node.object);
  const spells = (name: RegExp): boolean =>
    node.file.nodesOf('Literal').some((each) => name.test(stringOf(each) ?? ''));
  const value = assignedTo(node);
  if (value) return spells(/^(on)?initialized$/) ? hook(facts, node, value, servers) : undefined;
  return spells(GETTER) || spells(PRIVATE) ? { node, kind: 'untraced', bodies: [], servers } : undefined;
}
