import type { Codemod } from '../migration.js';

export const httpCodemods: Codemod[] = [];
