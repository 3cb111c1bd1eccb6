// What a server learns from the `initialize` handshake, or does because of it.
import { bySourceOrder, derive, type Facts } from './facts.js';
import { RUNTIME } from './flow/values.js';
import { handlersOf } from './handlers.js';
import { type Server, serversAt, serversBehindCall, serversOf } from './servers.js';
import type { Member, Node } from './syntax/nodes.js';
import { type Body, isWritten, keyOf, methodCall, textOf, withWrappers } from './syntax/tree.js';

export interface HandshakeUse {
  /** The call, the member that is assigned or read, or the registration. */
  node: Node;
  /**
   * - `capabilities`, `version`: the getters. `bridged`: the runtime's stand-ins for them.
   * - `untraced`: a getter on an object whose origin cannot be seen. `private`: the fields behind the getters.
   * - `initialized`: the hook, in either spelling. `initialize`: a handler of that request.
   */
  kind: 'capabilities' | 'version' | 'bridged' | 'untraced' | 'private' | 'initialized' | 'initialize';
  /** What runs, for a hook or a handler. */
  bodies: Body[];
  servers: Server[];
}

const GETTER = /^getClient(Capabilities|Version)$/;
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
  const members = [...facts.flow.files].flatMap((file) => file.nodesOf('MemberExpression'));
  return [...getters, ...handlers, ...members.flatMap((member) => useAt(facts, member) ?? [])]
    .filter(({ node }) => !facts.isTest(node.file))
    .sort((a, b) => bySourceOrder(a.node, b.node));
});

function useAt(facts: Facts, node: Member): HandshakeUse | undefined {
  const name = keyOf(node);
  if (name !== undefined && name !== 'oninitialized' && !PRIVATE.test(name) && !GETTER.test(name)) return undefined;
  const isServer = facts.sdkValuesOf(node.object, /^Server\(\)$/).length > 0;
  const isLost = !isServer && facts.valuesOf(node.object).every(({ kind }) => kind === 'unknown');
  if (!isServer && !(isLost && name)) return undefined;
  const servers = isServer ? serversAt(facts, node.object) : serversOf(facts);
  const { parent } = withWrappers(node);
  if (name && GETTER.test(name)) {
    return isLost && methodCall(parent) ? { node: parent, kind: 'untraced', bodies: [], servers } : undefined;
  }
  if (name && PRIVATE.test(name)) return { node, kind: 'private', bodies: [], servers };
  if (!isWritten(node) || parent.type !== 'AssignmentExpression') return undefined;
  // A computed name counts where the file spells out the event.
  if (!name && !(/^`on|^['"]on['"]/.test(textOf(node.property)) && node.file.text.includes('initialized')))
    return undefined;
  const bodies = facts.valuesOf(parent.right).flatMap((value) => (value.kind === 'function' ? value.node : []));
  return { node, kind: 'initialized', bodies, servers };
}
