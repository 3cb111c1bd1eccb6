import type { Codemod } from '../migration.js';
import { nameHandlerMethods } from './handlers.js';
import { moveRegistrations } from './registration.js';

export const sdkCodemods: Codemod[] = [moveRegistrations, nameHandlerMethods];
