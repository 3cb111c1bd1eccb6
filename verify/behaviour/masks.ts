import { canonicalJson, mapLeaves } from '../json.js';
import { escapeRegExp } from '../text.js';
import type { Surface } from './baseline.js';

/** Hides what differs from run to run: a known kind of value, a regular expression, or a property's value. */
export type Mask = 'uuid' | 'timestamp' | { pattern: string } | { key: string };

const MASKED = '<masked>';
const UUID = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi;
const TIMESTAMP = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?|\b1\d{12}\b/g;

export function applyMasks<T>(value: T, masks: Mask[]): T {
  if (masks.length === 0 || value === undefined) return value;
  // Ids are numbered as they are met, which must not depend on the order in which a server writes properties.
  const sorted: T = JSON.parse(canonicalJson(value));
  return masks.reduce((result, mask) => mapLeaves(result, maskerFor(mask)), sorted);
}

/** A mask for the key `name` or `description` is meant for results, and must not hide that a tool was renamed. */
export function maskSurface(surface: Surface, masks: Mask[]): Surface {
  const { resources, ...declared } = surface;
  const valueMasks = masks.filter((mask) => typeof mask === 'string' || 'pattern' in mask);
  return { ...applyMasks(declared, valueMasks), resources: applyMasks(resources, masks) };
}

function maskerFor(mask: Mask): (leaf: unknown, key: string) => unknown {
  if (mask === 'uuid') {
    // Equal ids stay equal, so asking about one thing and acting on another still shows.
    const numbers = new Map<string, number>();
    return replacing(UUID, (id) => {
      if (!numbers.has(id)) numbers.set(id, numbers.size + 1);
      return `<uuid ${numbers.get(id)}>`;
    });
  }
  if (mask === 'timestamp') return replacing(TIMESTAMP, () => '<timestamp>');
  if ('pattern' in mask) return replacing(new RegExp(mask.pattern, 'gm'), (match) => match && MASKED);

  // Tools often return their JSON as text.
  const property = new RegExp(String.raw`("${escapeRegExp(mask.key)}"\s*:\s*)(?:"(?:[^"\\]|\\.)*"|[\w.+-]+)`, 'g');
  const inText = replacing(property, (_, name) => `${name}"${MASKED}"`);
  return (leaf, key) => (key === mask.key ? MASKED : inText(leaf));
}

function replacing(pattern: RegExp, replace: (match: string, group: string) => string): (leaf: unknown) => unknown {
  return (leaf) => {
    if (typeof leaf !== 'string' && typeof leaf !== 'number') return leaf;
    const masked = String(leaf).replace(pattern, replace);
    return masked === String(leaf) ? leaf : masked;
  };
}
