import { type HeaderList, shortCorsListsOf, shortRequestsOf } from '../analysis/http/headers.js';
import type { Rule } from './rule.js';

export const requireMcpHeaders: Rule<HeaderList> = {
  id: 'require-mcp-headers',
  summary: 'Allow and send the request headers that 2026-07-28 requires',
  level: 'error',
  check: (facts) => [
    ...shortCorsListsOf(facts).map((list) => ({
      node: list.node,
      message: `This CORS list lacks ${list.missing.join(', ')}, so a browser would not send a 2026-07-28 request.`,
      subject: list,
    })),
    ...shortRequestsOf(facts).map((node) => ({
      node,
      message: 'This 2026-07-28 request lacks the Mcp-Method header, so a server refuses it.',
      remedy: "Send the body's method in Mcp-Method, and its `params.name` or `params.uri`, if any, in Mcp-Name.",
    })),
  ],
};
