import { noDeprecatedFeature } from './no-deprecated-feature.js';
import { noRemovedFeature } from './no-removed-feature.js';
import { noRenumberedErrorCode } from './no-renumbered-error-code.js';
import { noReservedErrorCode } from './no-reserved-error-code.js';
import { noUnverifiedRequestState } from './no-unverified-request-state.js';
import { requireVersionNegotiation } from './require-version-negotiation.js';
import type { Rule } from './rule.js';
import { validHeaderParameter } from './valid-header-parameter.js';
import { validOauthClient } from './valid-oauth-client.js';

export const clientRules: Rule[] = [
  requireVersionNegotiation,
  noRenumberedErrorCode,
  noReservedErrorCode,
  noRemovedFeature,
  noDeprecatedFeature,
  noUnverifiedRequestState,
  validHeaderParameter,
  validOauthClient,
];
