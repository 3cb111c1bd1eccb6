import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

const MAY_IMPORT = {
  analysis: [],
  rules: ['analysis'],
  codemods: ['analysis', 'rules'],
  report: ['analysis', 'rules'],
  verify: ['analysis', 'rules', 'report'],
  runtime: [],
  adapters: ['analysis', 'rules', 'codemods', 'report', 'verify'],
  bin: ['analysis', 'rules', 'codemods', 'report', 'verify'],
};

const ANALYSIS = [
  'syntax',
  'project',
  'catalog',
  'flow',
  'effects',
  'server',
  'asks',
  'http',
  'sdk',
  'client',
  'error-codes',
];

const forbid = (folder, others) => {
  const pattern = { regex: `^(\\.\\./)+(${others.join('|')})/`, message: 'See docs/architecture.md.' };
  return {
    files: [`${folder}/**/*.ts`],
    rules: {
      'no-restricted-imports': ['error', { patterns: [pattern] }],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
    },
  };
};

const outside = (layer) => Object.keys(MAY_IMPORT).filter((other) => ![layer, ...MAY_IMPORT[layer]].includes(other));

/** Imports point one way, so that each layer can be read without those above it. */
const layers = [
  ...Object.keys(MAY_IMPORT).map((layer) => forbid(layer, outside(layer))),
  ...ANALYSIS.map((name, index) => forbid(`analysis/${name}`, [...outside('analysis'), ...ANALYSIS.slice(index + 1)])),
];

export default defineConfig(
  { ignores: ['dist', '.tmp', 'fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  layers,
);
