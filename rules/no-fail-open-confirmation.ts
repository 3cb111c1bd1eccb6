import { asksOf } from '../analysis/asks/asks.js';
import { openPathsOf } from '../analysis/asks/fail-open.js';
import type { Report, Rule } from './rule.js';

const CASES = {
  unsupported: 'when the client cannot be asked',
  failed: 'when asking fails, as it does on a timeout or a malformed answer',
};

export const noFailOpenConfirmation: Rule = {
  id: 'no-fail-open-confirmation',
  summary: 'Do not go ahead when the user could not confirm',
  level: 'warn',
  messageIds: Object.keys(CASES),
  check(facts) {
    const paths = new Map(asksOf(facts).flatMap((ask) => openPathsOf(facts, ask).map((path) => [path.node, path])));
    return [...paths.values()].map(({ node, when }): Report => {
      return {
        node,
        span: { start: node.start, end: node.type === 'CatchClause' ? node.body.start : node.end },
        messageId: when,
        message: `The action goes ahead unconfirmed ${CASES[when]}.`,
        remedy: 'Refuse in that case, unless this is what you intend. The migration keeps it as it is.',
      };
    });
  },
};
