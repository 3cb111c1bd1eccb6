import type { Codemod } from '../migration.js';
import { wrapClients } from './clients.js';
import { errorCodes } from './error-codes.js';
import { fakeToolCalls } from './fake-calls.js';
import { noteClientChanges } from './notes.js';
import { moveOAuthErrors } from './oauth-errors.js';
import { passIssuers } from './oauth-issuer.js';
import { bridgeServerFeatures } from './removed-features.js';
import { keepSdk1Errors } from './sdk1-errors.js';

export const clientCodemods: Codemod[] = [
  errorCodes,
  keepSdk1Errors,
  passIssuers,
  moveOAuthErrors,
  wrapClients,
  fakeToolCalls,
  bridgeServerFeatures,
  noteClientChanges,
];
