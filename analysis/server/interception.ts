// Code that a request goes through before its handler, and that the walk from the handler does not see.
import { derive, type Facts } from '../flow/facts.js';
import { type External, GLOBAL } from '../flow/values.js';
import { type Handler, handlersOf } from './handlers.js';
import { type Server, serversAt, serversNear, serversOf } from './servers.js';
import type { Node } from '../syntax/nodes.js';
import { isWritten, keyOf } from '../syntax/tree.js';

interface Interception {
  node: Node;
  servers: Server[];
}

/** Where the SDK keeps handlers. Whoever reaches in may wrap one, or call it in the middle of another request. */
const HANDLER_STORE = /^_(requestHandlers|registered(Tools|Prompts|Resources|ResourceTemplates))$/;
/** What the SDK calls on its own server on the way to a handler. */
const ON_THE_WAY = /^(setRequestHandler|executeToolHandler|validateToolInput|_wrapHandler|_onrequest|_create\w+)$/;

export function interceptorOf(facts: Facts, handler: Handler): Node | undefined {
  const { site, expression, servers, method } = handler;
  const isPatched = facts.flow.edgesFrom(site).some(({ how }) => how === 'call');
  const isWrapped = facts.valuesOf(expression).some(({ kind }) => kind === 'external' || kind === 'unknown');
  if (isPatched || isWrapped) return expression;
  const isOurs = (other: { servers: Server[] }): boolean => other.servers.some((each) => servers.includes(each));
  const lowLevel = lowLevelHandlersOf(facts);
  const below = lowLevel.includes(handler)
    ? undefined
    : lowLevel.find((other) => other.method === method && isOurs(other));
  return below?.site ?? interceptionsOf(facts).find(isOurs)?.node;
}

const lowLevelHandlersOf = derive((facts): Handler[] =>
  handlersOf(facts).filter(({ site }) => facts.sdkValuesOf(site.callee, /Handler$/).length > 0),
);

const interceptionsOf = derive((facts): Interception[] => {
  const nearby = (node: Node): Interception => ({ node, servers: serversNear(facts, node) });
  const files = [...facts.flow.files];
  const reachingIn = files
    .flatMap((file) => file.nodesOf('MemberExpression'))
    .filter((node) => {
      const name = keyOf(node) ?? '';
      if (HANDLER_STORE.test(name)) return true;
      if (ON_THE_WAY.test(name)) return isWritten(node) && serversAt(facts, node.object).length > 0;
      return /^(handler|callback|readCallback)$/.test(name) && facts.sdkValuesOf(node.object, /^Registered/).length > 0;
    });
  const overrides = serversOf(facts).flatMap((server) => {
    const members = 'arguments' in server.site ? [] : server.site.body.body;
    const node = members.find((each) => 'key' in each && ON_THE_WAY.test(keyOf(each) ?? ''));
    return node && 'key' in node ? { node: node.key, servers: [server] } : [];
  });
  const handedOver = facts.flow.libraryCalls.flatMap(({ site, callee }) => {
    if (!mayPatch(callee) || !('arguments' in site)) return [];
    const servers = site.arguments.flatMap((argument) => serversAt(facts, argument));
    return servers.length ? { node: site, servers } : [];
  });
  const middleware = facts
    .sdkCalls(/^(Mcp)?Server\(\)\.use$/)
    .flatMap(({ site }) => (facts.isTest(site.file) ? [] : site));
  return [...[...reachingIn, ...middleware].map(nearby), ...overrides, ...handedOver];
});

/** A proxy or a package that is given the server may put its own code around every handler, as monitoring does. */
function mayPatch({ module, path }: External): boolean {
  return module === GLOBAL ? path === 'Proxy' : !/^(<|node:)/.test(module);
}
