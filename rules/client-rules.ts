import type { Rule } from './rule.js';

export const clientRules: Rule[] = [];
