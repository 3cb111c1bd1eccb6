import type { Codemod } from '../migration.js';
import { wrapClients } from './clients.js';
import { doubtfulErrorCodes, errorCodes } from './error-codes.js';
import { errorGuards } from './error-guards.js';
import { fakeToolCalls } from './fake-calls.js';
import { httpStatusReads } from './http-status.js';
import { bridgeServerFeatures } from './removed-features.js';

export const clientCodemods: Codemod[] = [
  errorCodes,
  doubtfulErrorCodes,
  errorGuards,
  httpStatusReads,
  wrapClients,
  fakeToolCalls,
  bridgeServerFeatures,
];
