import type { Codemod } from '../migration.js';
import { serveBothEras } from './entries.js';
import { allowMcpHeaders } from './headers.js';

export const httpCodemods: Codemod[] = [allowMcpHeaders, serveBothEras];
