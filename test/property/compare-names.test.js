import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareNames } from '../../analysis/project/compare-names.js';

test('names are ordered as the English collator orders them', () => {
  const unit = fc.oneof(
    fc.integer({ min: 32, max: 126 }).map(String.fromCharCode),
    fc.constantFrom(...'abzABZ019@/-_.~$ {éK'),
  );
  const name = fc.string({ unit, maxLength: 4 });
  const property = fc.property(name, name, name, (start, a, b) => {
    expect(Math.sign(compareNames(start + a, start + b))).toBe((start + a).localeCompare(start + b, 'en'));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
