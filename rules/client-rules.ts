import { noRenumberedErrorCode } from './no-renumbered-error-code.js';
import type { Rule } from './rule.js';

export const clientRules: Rule[] = [noRenumberedErrorCode];
