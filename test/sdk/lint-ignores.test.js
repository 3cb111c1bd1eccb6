import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { planMigration } from '../../codemods/plan.js';
import { migrate, review } from '../support/project.js';
import { manifest, moved, SERVER, spelledOut } from './support.js';

const PROJECT = {
  'package.json': manifest({}, { zod: '^3.25.0' }),
  'src/index.ts': `import { z } from 'zod';\n${SERVER}server.tool('a', { b: z.string() }, async () => ({ content: [] }));\n`,
};
const ENTRY = `{ ignores: ['**/mcp-runtime/'] }`;

const CONFIGS = [
  ['eslint.config.js', `import a from 'a';\nexport default [...a];\n`, `[...a, ${ENTRY}];`],
  ['eslint.config.mjs', `import a from 'a';\nexport default a.config(\n  a.b,\n);\n`, `  a.b,\n  ${ENTRY},\n);`],
  ['eslint.config.ts', `import a from 'a';\nconst all = defineConfig([a]);\nexport default all;\n`, `([a, ${ENTRY}])`],
  ['eslint.config.cjs', `module.exports = [require('a')];\n`, `[require('a'), ${ENTRY}]`],
  ['.eslintrc.cjs', `module.exports = { extends: 'a' };\n`, `'a', ignorePatterns: ['**/mcp-runtime/'] }`],
  ['.eslintrc.json', `{\n  // Ours\n  "root": true\n}\n`, `true,\n  "ignorePatterns": ["**/mcp-runtime/"]\n}`],
  ['.eslintrc', `{ "ignorePatterns": "dist" }`, `["dist", "**/mcp-runtime/"]`],
  ['biome.json', `{ "files": { "ignore": ["dist"] } }`, `["dist", "**/mcp-runtime"]`],
  ['biome.json', `{ "files": { "includes": ["**", "src/**"] } }`, `["**", "src/**", "!**/mcp-runtime"]`],
  ['biome.jsonc', `{ "assist": {} }`, `"includes": ["**", "!**/mcp-runtime"]`],
];

test.each(CONFIGS)('%s skips a new copy of the runtime', (name, before, expected) => {
  expect(moved({ ...PROJECT, [name]: before })[name]).toContain(expected);
});

test.each([
  ['eslint.config.js', `import make from 'a';\nexport default make({ strict: true });\n`],
  ['.eslintrc', 'root: true\n'],
  ['biome.json', `{ "extends": ["shared"], "assist": {} }`],
])('%s is left where an entry could change its meaning', (name, before) => {
  expect(moved({ ...PROJECT, [name]: before })[name]).toBe(before);
});

const withBiome = (range) => ({
  ...PROJECT,
  'package.json': manifest({ devDependencies: { '@biomejs/biome': range } }, { zod: '^3.25.0' }),
});

test.each([
  ['^1.5.3', { ignore: ['**/mcp-runtime'] }],
  ['2.3.0', { includes: ['**', '!**/mcp-runtime'] }],
  ['latest', { includes: ['**', '!**/mcp-runtime'] }],
])('Biome %s skips the copy with no config, or one that does not tell its version', (range, files) => {
  expect(JSON.parse(moved(withBiome(range))['biome.json'])).toEqual({ files });
  const after = moved({ ...withBiome(range), 'biome.jsonc': '{ "linter": {} }' });
  expect([JSON.parse(after['biome.jsonc']), after['biome.json']]).toEqual([{ linter: {}, files }, undefined]);
});

test('a project without Biome gets no config for it', () => {
  expect(moved(PROJECT)['biome.json']).toBeUndefined();
});

test('a project that gets no copy keeps its config', () => {
  const config = 'export default [];\n';
  expect(moved({ 'src/index.ts': SERVER, 'eslint.config.js': config })['eslint.config.js']).toBe(config);
});

function unwrap({ facts, edit }) {
  const calls = facts.project.files.find((file) => file.name === 'src/index.ts').nodesOf('CallExpression');
  for (const call of calls) if (/^with/.test(call.callee.name)) edit.replace(call, call.arguments[0]);
}

test('a config that was made for the copy goes with it', () => {
  const { changes } = planMigration(review(migrate(spelledOut(withBiome('^2.0.0'))).files), [unwrap]);
  expect(changes.find(({ path }) => basename(path) === 'biome.json')).toMatchObject({ after: undefined });
});

test.each(CONFIGS.filter(([name]) => name !== '.eslintrc'))('%s is as it was once the copy goes', (name, before) => {
  const { files } = migrate(spelledOut({ ...PROJECT, [name]: before }));
  const { changes } = planMigration(review(files), [unwrap]);
  expect(changes.find(({ path }) => basename(path) === name).after).toBe(before);
  const copies = Object.keys(files).filter((each) => each.includes('mcp-runtime'));
  expect(changes.filter(({ after }) => after === undefined)).toHaveLength(copies.length);
});
