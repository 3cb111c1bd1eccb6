// Before 1.26 a server took a new transport while it had one. SDK 2 throws. The HTTP analysis covers the SDK's transports.
import type { Facts } from '../flow/facts.js';
import { nodesReachedFrom } from '../flow/reach.js';
import type { ObjectValue, Value } from '../flow/values.js';
import { serversCalledAt } from '../server/servers.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { bindingOf } from '../syntax/scope.js';
import { methodCall, textOf } from '../syntax/tree.js';
import { predates } from './releases.js';
import { isOnSdk1 } from './sides.js';
import type { Sdk1Tie } from './ties.js';

export type ReconnectTieKind = 'shared-by-own-transports' | 'close-without-onclose';

const TAKES_LISTENER = /^(on|add(Event)?Listener|get|post|all|use|ws|createServer)$/;

export function reconnectTiesOf(facts: Facts): Sdk1Tie[] {
  const { project } = facts;
  return facts.sdkCalls(/^(Mcp)?Server\(\)\.connect$/).flatMap(({ site }): Sdk1Tie | [] => {
    const {
      file,
      arguments: [given],
    } = site;
    if (!given || facts.isTest(file) || !isOnSdk1(facts, file)) return [];
    const own = facts.valuesOf(given).filter((value) => isOwnTransport(facts, value));
    if (own.length === 0 || !predates(project, project.packageOf(file), 'oneTransportAtATime')) return [];
    if (isSharedByListener(facts, site)) return { node: site, kind: 'shared-by-own-transports' };
    const silent = own.find((transport) => !/\bonclose\b/.test(textOf(transport.class?.node ?? transport.node)));
    return silent && mayOutliveClose(facts, site) ? { node: site, kind: 'close-without-onclose' } : [];
  });
}

function isOwnTransport(facts: Facts, value: Value): value is ObjectValue {
  if (value.kind !== 'object' || value.class?.node.superClass || facts.isTest(value.node.file)) return false;
  return ['start', 'send'].every((name) => facts.flow.read([value], name).some(({ kind }) => kind === 'function'));
}

/** Whether some listener connects a server that it did not make. */
function isSharedByListener(facts: Facts, connect: Invocation): boolean {
  const made = serversCalledAt(facts, connect).map(({ site }): Node => site);
  const listeners = facts.flow.nodesOf('CallExpression').flatMap((call) => {
    const name = methodCall(call)?.name ?? textOf(call.callee);
    const given = TAKES_LISTENER.test(name) && !facts.isTest(call.file) ? call.arguments.slice(-1) : [];
    return given
      .flatMap((each) => facts.valuesOf(each))
      .flatMap((value) => (value.kind === 'function' ? value.node : []));
  });
  return listeners.some((listener) => {
    const reached = nodesReachedFrom(facts, [listener]);
    return made.length > 0 && reached.includes(connect) && !made.some((site) => reached.includes(site));
  });
}

/** A server that is handed in, and closed elsewhere in the file, may be handed in again. */
function mayOutliveClose(facts: Facts, connect: Invocation): boolean {
  const server = methodCall(connect)?.object;
  const isHandedIn = server?.type === 'Identifier' && bindingOf(server)?.kind === 'parameter';
  return isHandedIn && facts.sdkCalls(/^(Mcp)?Server\(\)\.close$/).some(({ site }) => site.file === connect.file);
}
