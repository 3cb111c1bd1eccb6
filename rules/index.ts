import { clientRules } from './client-rules.js';
import { httpRules } from './http-rules.js';
import type { Rule } from './rule.js';
import { sdkRules } from './sdk-rules.js';

export const rules: Rule[] = [...httpRules, ...clientRules, ...sdkRules];
