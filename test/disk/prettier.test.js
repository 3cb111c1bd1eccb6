import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { openProject } from '../../analysis/project/project.js';
import { formatNewCode } from '../../codemods/prettier.js';
import { prettierOptionsReader } from '../../codemods/prettier-config.js';
import { scratch } from '../project/scratch.js';

const CONFIG = { '.prettierrc': { singleQuote: true, semi: false } };
const ADDED = 'added( "b" );\n';

async function format(files, before, { install = true } = {}) {
  const root = scratch({ 'package.json': {}, ...files });
  mkdirSync(join(root, 'node_modules'));
  if (install) symlinkSync(resolve('node_modules/prettier'), join(root, 'node_modules/prettier'));
  const change = { path: join(root, 'src/a.ts'), before, after: (before ?? '') + ADDED };
  const [{ after }] = await formatNewCode(openProject([root]), [change]);
  expect(existsSync(join(root, 'ran'))).toBe(false);
  return after;
}

test('clean files and new ones are formatted', async () => {
  expect(await format(CONFIG, "kept('a')\n")).toBe("kept('a')\nadded('b')\n");
  expect(await format(CONFIG, "\uFEFFkept('a')\r\n")).toBe("\uFEFFkept('a')\r\nadded('b')\r\n");
  expect(await format(CONFIG, undefined)).toBe("added('b')\n");
  expect(await format(CONFIG, undefined, { install: false })).toBe("added('b')\n");
});

test('others are left alone', async () => {
  expect(await format(CONFIG, 'messy( 1 )\n')).toBe(`messy( 1 )\n${ADDED}`);
  expect(await format({}, undefined)).toBe(ADDED);
  expect(await format({ ...CONFIG, '.prettierignore': 'src\n' }, undefined)).toBe(ADDED);
});

test.each([
  ['prettier --check .', 'if (a) {\n  b("c");\n}\nadded("b");\n'],
  ['tsc && biome check .', 'if (a) {\n\tb("c");\n}\nadded("b");\n'],
  ['prettier --single-quote --check .', `if (a) {\n  b("c");\n}\n${ADDED}`],
])('with no config, the script `%s` tells the style', async (lint, expected) => {
  const before = expected.slice(0, expected.indexOf('added'));
  expect(await format({ 'package.json': { scripts: { lint } } }, before)).toBe(expected);
});

test.each([
  ['other quotes', 'import a from "a"\n', ADDED],
  ['other indents', 'function a() {\n    b()\n}\n', ADDED],
  ['its style', "import a from 'a'\nfunction c() {\n  a(`\n    {\n}`)\n}\n", "added('b')\n"],
  ['its style and CRLF', 'class A {\r\n  @b() c\r\n}\r\n', "added('b')\n"],
  ['a part that it ignores', '// prettier-ignore\nimport a from "a"\n', "added('b')\n"],
])('beside edited code in %s, a new file follows', async (_name, before, expected) => {
  const root = scratch({ 'package.json': {}, ...CONFIG, 'src/a.ts': before });
  const changes = [
    { path: join(root, 'src/a.ts'), before, after: before },
    { path: join(root, 'src/b.ts'), before: undefined, after: ADDED },
  ];
  expect((await formatNewCode(openProject([root]), changes))[1].after).toBe(expected);
});

test('no config or plugin is run', async () => {
  const code = "require('fs').writeFileSync(__dirname + '/ran', ''); module.exports = { semi: process.env.SEMI };";
  expect(await format({ 'prettier.config.cjs': code }, undefined)).toBe(ADDED);
  expect(await format({ '.prettierrc': { plugins: ['./plugin.cjs'] }, 'plugin.cjs': code }, undefined)).toBe(
    'added("b");\n',
  );
});

test.each([
  { '.prettierrc': '\uFEFFsingleQuote: true\r\nsemi: false\r\ntabWidth: 4\r\nprintWidth: 100' },
  { '.prettierrc.json5': "// ours\n{ singleQuote: true, 'semi': false, tabWidth: 4, printWidth: 100, }" },
  { 'package.json': { prettier: { singleQuote: true, semi: false, tabWidth: 4, printWidth: 100 } } },
  {
    'prettier.config.js':
      'const config = { singleQuote: true, semi: false, tabWidth: 4, printWidth: 100 };\nexport default config;',
  },
  {
    '.prettierrc': {
      singleQuote: true,
      overrides: [
        { files: '*.{ts,tsx}', options: { semi: false } },
        { files: '*.md', options: { tabWidth: 8 } },
      ],
    },
    '.editorconfig':
      'root = true\r\n[*]\r\nindent_size = 2\r\nmax_line_length = 100\r\n[*.{js,ts}]\r\nindent_size = 4\r\n[Makefile]\r\nindent_style = tab',
  },
])('the style is read from %j', (files) => {
  const options = prettierOptionsReader()(join(scratch(files), 'src/a.ts'));
  expect(options).toMatchObject({ singleQuote: true, semi: false, tabWidth: 4, printWidth: 100 });
});
