import { type Forwarding, forwardingsOf } from '../analysis/sdk/forwarded-headers.js';
import { entriesOf } from './entries.js';
import type { Report, Rule } from './rule.js';
import { code } from './trail.js';

export const noForwardedProtocolHeaders: Rule<Forwarding> = {
  id: 'no-forwarded-protocol-headers',
  summary: "Keep a caller's protocol headers out of requests to other servers",
  level: 'error',
  messageIds: ['own-message', 'unseen-headers', 'relayed-body'],
  check: (facts) =>
    forwardingsOf(facts).map((forwarding): Report<Forwarding> => {
      const { site, source, properties, sendsOwnMessage } = forwarding;
      const { project } = facts;
      const blocks = entriesOf(facts).filter(
        (entry) => entry.kind === 'http' && project.packageOf(entry.site.file) === project.packageOf(site.file),
      );
      const report = {
        node: site,
        message: `${code(site)} may pass on ${code(source)}. From a 2026-07-28 caller those include its version and routing headers, which a server upstream refuses.`,
        subject: forwarding,
      };
      if (!sendsOwnMessage) {
        const remedy = 'Call the server upstream through a `Client`, or name each header that goes with the request.';
        return { ...report, messageId: 'relayed-body', remedy, blocks };
      }
      if (properties.length) return { ...report, messageId: 'own-message' };
      const remedy = 'Give `headers` in the object literal of the options, or name each header that is passed on.';
      return { ...report, messageId: 'unseen-headers', remedy, blocks };
    }),
};
