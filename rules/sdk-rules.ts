import type { Rule } from './rule.js';

export const sdkRules: Rule[] = [];
