import { clientRules } from './client-rules.js';
import { httpRules } from './http-rules.js';
import { requireModernEntry } from './require-modern-entry.js';
import type { Rule } from './rule.js';
import { sdkRules } from './sdk-rules.js';

export const rules: Rule[] = [requireModernEntry, ...httpRules, ...clientRules, ...sdkRules];
