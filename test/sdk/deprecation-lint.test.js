import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';
import { manifest, moved, SERVER, spelledOut } from './support.js';

const SOURCE = `import { z } from 'zod';
${SERVER}server.registerTool('a', { inputSchema: { id: z.string() } }, async ({ id }) => ({ content: [], id }));
server.tool('b', { name: z.string() }, async ({ name }) => ({ content: [], name }));
server.registerPrompt('c', { argsSchema: { topic: z.string() } }, ({ topic }) => ({ messages: [], topic }));
`;
const project = (dependency, files = {}, source = SOURCE) => ({
  'package.json': manifest({ devDependencies: { [dependency]: '^1.0.0' } }, { zod: '^4.2.0' }),
  'src/index.ts': source,
  ...files,
});
const wrappedIn = (files) => moved(files)['src/index.ts'].split('Schema: z.object({').length - 1;

test.each([
  ['eslint-config-acme', {}],
  ['@acme/eslint-config', {}],
  ['eslint', { 'eslint.config.js': 'export default [...tseslint.configs.strictTypeChecked];\n' }],
  ['eslint', { '.eslintrc.json': '{ "rules": { "@typescript-eslint/no-deprecated": "error" } }\n' }],
])('shapes avoid the deprecated overloads with %s and %j', (dependency, files) => {
  expect(wrappedIn(project(dependency, files))).toBe(3);
});

test('they stay as they are under other lint rules', () => {
  const files = { 'eslint.config.js': 'export default [...tseslint.configs.recommended];\n' };
  expect(wrappedIn(project('eslint-config-prettier', files))).toBe(0);
});

test.each([
  ['eslint-config-acme', true],
  ['eslint', false],
])('a deprecated method under %s has a note: %s', (dependency, isNoted) => {
  const source = `${SERVER}await server.server.sendLoggingMessage({ level: 'info', data: 'a' });\n`;
  const { notes } = migrate(spelledOut(project(dependency, {}, source)));
  expect(notes.some(({ message }) => message.includes('lint rule'))).toBe(isNoted);
});
