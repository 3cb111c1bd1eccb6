import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const MAY_IMPORT = {
  analysis: [],
  rules: ['analysis'],
  codemods: ['analysis', 'rules'],
  report: ['analysis', 'rules'],
  verify: ['analysis', 'rules'],
  runtime: [],
  adapters: ['analysis', 'rules', 'codemods', 'report', 'verify'],
  bin: ['analysis', 'rules', 'codemods', 'report', 'verify'],
};

/** Imports point one way, so that each layer can be read without those above it. */
const layers = Object.entries(MAY_IMPORT).map(([layer, allowed]) => {
  const forbidden = Object.keys(MAY_IMPORT).filter((other) => other !== layer && !allowed.includes(other));
  const pattern = { regex: `^(\\.\\./)+(${forbidden.join('|')})/`, message: 'See docs/architecture.md.' };
  return {
    files: [`${layer}/**/*.ts`],
    rules: {
      'no-restricted-imports': ['error', { patterns: [pattern] }],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
    },
  };
});

export default defineConfig(
  { ignores: ['dist', '.tmp', 'fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  layers,
);
