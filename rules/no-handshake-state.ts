import { changesRegistrations, hasBridge, takesBridges } from '../analysis/asks/bridges.js';
import { isAssumed } from '../analysis/effects/assumed.js';
import { effectAt, firstEffectIn } from '../analysis/effects/effects.js';
import { changeAround } from '../analysis/effects/mutation.js';
import { Run } from '../analysis/effects/state.js';
import type { Facts } from '../analysis/flow/facts.js';
import { nodesIn, withCallees } from '../analysis/flow/reach.js';
import { placeOfAssumption } from '../analysis/project/assumptions.js';
import { type HandshakeUse, handshakeUsesOf } from '../analysis/server/handshake.js';
import { receiverOf } from '../analysis/server/receivers.js';
import { type TransportListener, transportListenersOf } from '../analysis/server/transport-listeners.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { entriesServing } from './entries.js';
import type { Report, Rule } from './rule.js';
import { code } from './trail.js';

export const noHandshakeState: Rule<HandshakeUse> = {
  id: 'no-handshake-state',
  summary: 'Do not rely on the initialize handshake',
  level: 'error',
  messageIds: [
    'client-read',
    'untraced-read',
    'initialize-handler',
    'initialized-hook',
    'listener-watches',
    'listener-decides',
  ],
  check: (facts) => [
    ...handshakeUsesOf(facts).flatMap((use) => {
      const report = use.kind === 'bridged' ? undefined : reportOn(facts, use);
      return report ? { ...report, node: use.node, subject: use } : [];
    }),
    ...transportListenersOf(facts).flatMap((listener) => reportOnListener(facts, listener) ?? []),
  ],
};

const READ_IN_HOOK =
  'Move this work to start-up, or to `oninitialized` or the handlers, and read the client there with getClientVersion().';

const MOVE_WORK =
  'Do this work in the handlers that need it, or once as the process starts. It cannot go where the server is built, since that runs for each request.';

type Verdict = Pick<Report, 'messageId' | 'message' | 'remedy' | 'blocks' | 'assumption'>;

function reportOn(facts: Facts, use: HandshakeUse): Verdict | undefined {
  const { node, kind, bodies, servers } = use;
  const entries = entriesServing(facts, servers);
  if (kind !== 'initialized' && kind !== 'initialize') {
    const message = `${code(node)} holds what the handshake said, and 2026-07-28 has none, so a check of it would take the wrong branch.`;
    if (/^(capabilities|version)$/.test(kind) && receiverOf(facts, node)) return { messageId: 'client-read', message };
    const remedy =
      'Call getClientCapabilities() or getClientVersion() on a server that is imported, passed in, or declared with its SDK type.';
    return { messageId: 'untraced-read', message, remedy, blocks: entries };
  }

  const nodes = bodies.flatMap(nodesIn);
  const effect =
    firstEffectIn(facts, nodes) ?? withCallees(facts, nodes).find((each) => changesRegistrations(facts, each));
  const matters = effect !== undefined || !bodies.length;
  const lost = effect ? `, so ${code(changeAround(effect))} would not happen` : '';
  if (kind === 'initialize') {
    // An error turns a client away.
    const refusal = withCallees(facts, nodes).find(({ type }) => type === 'ThrowStatement');
    if (!matters && !refusal) return undefined;
    const consequence = lost || (refusal ? `, so ${code(refusal)} would not turn it away` : '');
    return {
      messageId: 'initialize-handler',
      message: `A 2026-07-28 client never sends initialize${consequence}.`,
      remedy: READ_IN_HOOK,
      blocks: entries,
    };
  }
  const report = { messageId: 'initialized-hook', message: `This hook never runs for a 2026-07-28 client${lost}.` };
  const blocks = entries.filter((entry) => !takesBridges(facts, entry));
  if (matters && (blocks.length || !entries.length)) {
    const mayBeSkipped = bodies.length > 0 && onlyActsOutside(facts, nodes);
    const assumption = mayBeSkipped ? ({ kind: 'sessions-only', above: placeOfAssumption(node) } as const) : undefined;
    if (!assumption || !isAssumed(facts, node, 'sessions-only'))
      return { ...report, remedy: MOVE_WORK, blocks, assumption };
  }
  const isBridged = entries.every((entry) => !takesBridges(facts, entry) || hasBridge(facts, entry, 'initializedHook'));
  return isBridged ? undefined : report;
}

/** Whether a hook sets up nothing that handlers could use, and turns no client away. */
function onlyActsOutside(facts: Facts, nodes: Node[]): boolean {
  const run = new Run(facts, withCallees(facts, nodes));
  return !run.nodes.some((node) => {
    const closes = node.type === 'CallExpression' && facts.sdkValuesOf(node.callee, /\.close$/).length > 0;
    return closes || /^(change|register)$/.test(effectAt(facts, run, node) ?? '');
  });
}

function reportOnListener(facts: Facts, { node, role, servers }: TransportListener): Report<HandshakeUse> | undefined {
  if (role === 'bridged') return undefined;
  const neverSent = 'initialize, which a 2026-07-28 client never sends.';
  if (role === 'watches')
    return { node, messageId: 'listener-watches', message: `${code(node)} watches for ${neverSent}` };
  return {
    node,
    messageId: 'listener-decides',
    message: `${code(node)} ${role === 'replaces' ? "takes the transport's messages from the server." : `does more than watch for ${neverSent}`}`,
    remedy: "Serve requests with the server's own handlers, and read the client there with getClientVersion().",
    blocks: entriesServing(facts, servers),
  };
}
