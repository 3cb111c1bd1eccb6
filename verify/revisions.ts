export type Era = 'legacy' | 'modern';

export const MODERN_REVISION = '2026-07-28';
export const LEGACY_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];
/** Newest first. */
export const REVISIONS = [MODERN_REVISION, ...LEGACY_REVISIONS];

export function eraOf(revision: string): Era {
  return revision >= MODERN_REVISION ? 'modern' : 'legacy';
}
