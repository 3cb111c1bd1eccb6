import { MODERN_REVISION } from '../analysis/catalog/protocol.js';

export type Era = 'legacy' | 'modern';

export { MODERN_REVISION };
export const LEGACY_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];
/** Newest first. */
export const REVISIONS = [MODERN_REVISION, ...LEGACY_REVISIONS];

export function eraOf(revision: string): Era {
  return revision >= MODERN_REVISION ? 'modern' : 'legacy';
}
