import { expect, test } from 'vitest';
import { biomeAsPrettier } from '../../codemods/biome-config.js';

test("Biome's settings become Prettier's, and those for JavaScript win", () => {
  const config = {
    formatter: { indentStyle: 'space', lineWidth: 100 },
    javascript: { formatter: { lineWidth: 120, quoteStyle: 'single', semicolons: 'asNeeded' } },
  };
  expect(biomeAsPrettier(config)).toEqual({ useTabs: false, printWidth: 120, singleQuote: true, semi: false });
  expect(biomeAsPrettier({})).toEqual({ useTabs: true });
});

test.each([{ formatter: { enabled: false } }, { extends: ['shared'] }, undefined])('%j gives none', (config) => {
  expect(biomeAsPrettier(config)).toBeUndefined();
});
