import type { Codemod } from '../migration.js';
import { doubtfulErrorCodes, errorCodes } from './error-codes.js';
import { errorGuards } from './error-guards.js';

export { errorCodes };

export const clientCodemods: Codemod[] = [errorCodes, doubtfulErrorCodes, errorGuards];
