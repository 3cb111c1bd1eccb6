import type { Rule } from './rule.js';

export const httpRules: Rule[] = [];
