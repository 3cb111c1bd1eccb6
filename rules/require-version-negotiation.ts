import { type Client, clientsOf } from '../analysis/client/clients.js';
import type { Report, Rule } from './rule.js';

export const requireVersionNegotiation: Rule<Client> = {
  id: 'require-version-negotiation',
  summary: 'Require clients to negotiate the protocol version',
  level: 'error',
  messageIds: ['legacy-transport', 'legacy-mode', 'handshake-only'],
  check: (facts) =>
    clientsOf(facts)
      .filter(({ negotiates, transports }) => !negotiates || transports === 'legacy')
      .map(reportOn),
};

function reportOn(client: Client): Report<Client> {
  const { site, optOut, transports } = client;
  const place = { node: site, span: site.type === 'NewExpression' ? site : site.superClass!, subject: client };
  if (transports === 'legacy') {
    return {
      ...place,
      messageId: 'legacy-transport',
      message: 'This client connects only over HTTP+SSE or WebSocket, which 2026-07-28 servers do not offer.',
      remedy: 'Connect with StreamableHTTPClientTransport first, and keep this transport as the fallback.',
      blocks: [],
    };
  }
  if (optOut) {
    return {
      ...place,
      messageId: 'legacy-mode',
      message: "This client sets mode: 'legacy', so it can never reach a server that speaks only 2026-07-28.",
      remedy: 'Remove its versionNegotiation option.',
      blocks: [],
    };
  }
  return {
    ...place,
    messageId: 'handshake-only',
    message: 'This client only sends the legacy handshake, which 2026-07-28 removed.',
  };
}
