import type { Codemod } from '../migration.js';

export const clientCodemods: Codemod[] = [];
