import { clientRules } from './client-rules.js';
import { httpRules } from './http-rules.js';
import { noEffectBeforeInput } from './no-effect-before-input.js';
import { noEffectWithoutAnswer } from './no-effect-without-answer.js';
import { noFailOpenConfirmation } from './no-fail-open-confirmation.js';
import { noHandshakeState } from './no-handshake-state.js';
import { noInputOutsideRequest } from './no-input-outside-request.js';
import { noServerInitiatedRequest } from './no-server-initiated-request.js';
import { noSwallowedInputRequired } from './no-swallowed-input-required.js';
import { requireModernEntry } from './require-modern-entry.js';
import { requireReplayOverHttp } from './require-replay-over-http.js';
import type { Rule } from './rule.js';
import { sdkRules } from './sdk-rules.js';
import { validAssumption } from './valid-assumption.js';

export const rules: Rule[] = [
  noServerInitiatedRequest,
  noInputOutsideRequest,
  noHandshakeState,
  requireModernEntry,
  requireReplayOverHttp,
  ...httpRules,
  ...clientRules,
  ...sdkRules,
  noFailOpenConfirmation,
  noSwallowedInputRequired,
  noEffectBeforeInput,
  noEffectWithoutAnswer,
  // Last, when it is known which assumptions the others needed.
  validAssumption,
];
