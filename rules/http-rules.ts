import { noSessionState } from './no-session-state.js';
import { preferStateless } from './prefer-stateless.js';
import { requireMcpHeaders } from './require-mcp-headers.js';
import type { Rule } from './rule.js';

export const httpRules: Rule[] = [noSessionState, preferStateless, requireMcpHeaders];
