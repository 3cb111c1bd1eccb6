import { noDeprecatedFeature } from './no-deprecated-feature.js';
import { noRemovedFeature } from './no-removed-feature.js';
import { noRenumberedErrorCode } from './no-renumbered-error-code.js';
import { noUnverifiedRequestState } from './no-unverified-request-state.js';
import { requireVersionNegotiation } from './require-version-negotiation.js';
import type { Rule } from './rule.js';
import { validHeaderParameter } from './valid-header-parameter.js';

export const clientRules: Rule[] = [
  requireVersionNegotiation,
  noRenumberedErrorCode,
  noRemovedFeature,
  noDeprecatedFeature,
  noUnverifiedRequestState,
  validHeaderParameter,
];
