import type { Codemod } from '../migration.js';

export const sdkCodemods: Codemod[] = [];
