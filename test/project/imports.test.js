import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openProject, runtimeHome, runtimeHomes } from '../../analysis/project/project.js';
import { scratch, SDK, SERVER } from './scratch.js';

describe('resolve, with nothing installed or built', () => {
  const sources = [
    'a.ts',
    'view.tsx',
    'm.mts',
    'dir.ts',
    'dir/index.ts',
    'types.d.ts',
    'both.js',
    'both.d.ts',
    'user.service.ts',
    'c#/x.ts',
  ];
  const files = {
    'package.json': { workspaces: ['app', 'libs/*'] },
    'libs/config/package.json': { name: '@x/config' },
    'libs/config/base.json': {
      compilerOptions: { paths: { '@/*': ['${configDir}/nowhere/*', '${configDir}/src/*'] } },
    },
    'libs/asks/package.json': {
      name: '@x/asks',
      exports: { '.': { types: './out/index.d.ts', import: './out/index.js' }, './forms/*': './out/forms/*.js' },
    },
    'libs/asks/tsconfig.json': { compilerOptions: { outDir: 'out', rootDir: 'source' } },
    'libs/asks/source/index.ts': '',
    'libs/asks/source/forms/yes.ts': '',
    'libs/plain/package.json': { name: 'plain', main: 'dist/cjs/main.cjs' },
    'libs/plain/src/main.ts': '',
    'app/package.json': {
      ...SERVER,
      imports: { '#src/*': { default: './dist/*' } },
      exports: { './a': './dist/a.js' },
    },
    'app/tsconfig.json':
      '\uFEFF{ /* both */ "extends": ["@tsconfig/missing/tsconfig.json", "./tsconfig", "@x/config/base"], "compilerOptions": {"baseUrl": "src"}, }',
    'app/src/index.ts': '',
    ...Object.fromEntries(sources.map((name) => [`app/src/${name}`, ''])),
  };

  test.each([
    ['./a.js', 'app/src/a.ts'],
    ['./a', 'app/src/a.ts'],
    ['./a.ts', 'app/src/a.ts'],
    ['./view.js', 'app/src/view.tsx'],
    ['./m.mjs', 'app/src/m.mts'],
    ['./dir', 'app/src/dir.ts'],
    ['./dir/', 'app/src/dir/index.ts'],
    ['.', 'app/src/index.ts'],
    ['./types.js', 'app/src/types.d.ts'],
    ['./both.js', 'app/src/both.js'],
    ['./user.service', 'app/src/user.service.ts'],
    ['./c#/x.js', 'app/src/c#/x.ts'],
    ['../dist/a.js', 'app/src/a.ts'],
    ['@/dir/index.js', 'app/src/dir/index.ts'],
    ['view', 'app/src/view.tsx'],
    ['#src/a.js', 'app/src/a.ts'],
    ['server/a', 'app/src/a.ts'],
    ['@x/asks', 'libs/asks/source/index.ts'],
    ['@x/asks/forms/yes', 'libs/asks/source/forms/yes.ts'],
    ['plain', 'libs/plain/src/main.ts'],
    ['./missing.js', undefined],
    ['node:fs', undefined],
    [`${SDK}/types.js`, undefined],
  ])('%s is %s', (specifier, expected) => {
    const root = scratch(files);
    const project = openProject([root]);
    const found = project.resolve(project.fileAt(join(root, 'app/src/index.ts')), specifier);
    expect(found && relative(root, found.path)).toBe(expected);
  });
});

test.each([
  ['a.js', '', 'module', undefined, 'esm'],
  ['a.cjs', '', 'module', undefined, 'cjs'],
  ['a.js', "require('b')", undefined, undefined, 'cjs'],
  ['a.js', "import 'b'", undefined, undefined, 'esm'],
  ['a.ts', '', undefined, 'NodeNext', 'cjs'],
  ['a.ts', '', 'module', 'NodeNext', 'esm'],
  ['a.ts', '', undefined, 'ESNext', 'esm'],
  ['a.ts', '', 'module', 'CommonJS', 'cjs'],
  ['a.mts', '', undefined, 'NodeNext', 'esm'],
])('%s (%s) with type %s and module %s runs as %s', (name, text, type, module, expected) => {
  const project = openProject([
    scratch({ 'package.json': { ...SERVER, type }, 'tsconfig.json': { compilerOptions: { module } }, [name]: text }),
  ]);
  expect(project.moduleFormatOf(project.files[0])).toBe(expected);
});

describe('versions', () => {
  const open = (files) => {
    const app = { name: 'app', dependencies: { [SDK]: 'catalog:', zod: '^3.0.0', hono: 'catalog:web' } };
    const root = scratch({
      'package.json': { workspaces: ['app'], devDependencies: { vitest: '^4' } },
      'app/package.json': app,
      ...files,
    });
    const project = openProject([join(root, 'app')]);
    return [project, project.packages[0]];
  };

  test('ranges follow catalogs and hoisting', () => {
    const [project, pkg] = open({
      'pnpm-workspace.yaml': `catalog:\n  '${SDK}': ^1.2.0\ncatalogs:\n  web:\n    hono: 4.10\n`,
    });
    expect([SDK, 'hono', 'vitest', 'none'].map((name) => project.declaredRange(pkg, name))).toEqual([
      '^1.2.0',
      '4.10',
      '^4',
      undefined,
    ]);
  });

  test.each(
    Object.entries({
      'package-lock.json': {
        packages: { 'node_modules/zod': { version: '4.1.0' }, 'app/node_modules/zod': { version: '3.25.1' } },
      },
      'pnpm-lock.yaml':
        'importers:\r\n\r\n  .:\r\n    dependencies:\r\n      zod:\r\n        specifier: ^4\r\n        version: 4.1.0\r\n\r\n  app:\r\n    dependencies:\r\n      zod:\r\n        specifier: ^3.0.0\r\n        version: 3.25.1(a@1)\r\n\r\npackages:\r\n\r\n  zod@4.1.0:\r\n',
      'yarn.lock': 'zod@^3.0.0, "zod@^3.2 || ^3.3":\n  version "3.25.1"\n\nzod@^4:\n  version "4.1.0"\n',
      'app/yarn.lock': '"zod@npm:^3.0.0":\n  version: 3.25.1\n\n"zod@npm:^4":\n  version: 4.1.0\n',
      'bun.lock': '{"packages": {"zod": ["zod@4.1.0"], "app/zod": ["zod@3.25.1", ""],},}',
      'node_modules/zod/package.json': { version: '3.25.1' },
    }),
  )('the locked version comes from %s', (name, content) => {
    const [project, pkg] = open({ [name]: content });
    expect(project.lockedVersion(pkg, 'zod')).toBe('3.25.1');
    expect(project.lockedVersion(pkg, 'zod-to-json-schema')).toBeUndefined();
  });
});

describe('runtimeHome', () => {
  const USE = '// uses\n';
  const commonJs = { ...SERVER, type: undefined };

  test.each([
    [
      'rootDir',
      { 'tsconfig.json': { compilerOptions: { rootDir: 'app' } }, 'app/x/a.ts': `${USE}import './b.js'` },
      'app ts .ts .js',
    ],
    [
      'include',
      { 'tsconfig.json': { include: ['code/**/*.ts'] }, 'code/x/a.ts': `${USE}import './b'`, 'test/a.ts': USE },
      'code ts .ts ',
    ],
    ['.ts imports', { 'src/a.ts': USE, 'src/b.ts': "import './a.ts'", 'scripts/c.js': USE }, 'src ts .ts .ts'],
    ['.mts', { 'package.json': commonJs, 'src/a.mts': USE }, 'src ts .mts .mjs'],
    ['a flat package', { 'a.js': USE }, '. esm .js .js'],
    ['CommonJS', { 'package.json': commonJs, 'lib/a.js': `${USE}require('./b')` }, 'lib cjs .js '],
    ['.mjs', { 'package.json': commonJs, 'a.mjs': USE }, '. esm .mjs .mjs'],
    ['both formats', { 'a.js': USE, 'b.cjs': `${USE}require('./c')` }, '. cjs .cjs .cjs'],
    [
      'published files',
      { 'package.json': { ...SERVER, files: ['pub'] }, 'pub/a.js': USE, 'pub/a.d.ts': USE },
      'pub esm .js .js',
    ],
    ['an earlier copy', { 'src/x/a.ts': USE, 'src/b.ts': USE, 'src/x/mcp-runtime/ask.ts': '' }, 'src/x ts .ts .js'],
  ])('follows %s', (_, files, expected) => {
    const root = scratch({ 'package.json': SERVER, ...files });
    const project = openProject([root]);
    const { dir, format, extension, importExtension } = runtimeHome(
      project,
      project.files.filter(({ text }) => text.startsWith(USE)),
    );
    const [parent, ...form] = expected.split(' ');
    expect([dir, format, extension, importExtension]).toEqual([join(root, parent, 'mcp-runtime'), ...form]);
  });
});

test('a source and its builds each get a runtime that they can load', () => {
  const files = {
    'src/a.ts': '',
    'dist/esm/a.js': '',
    'dist/cjs/a.js': '',
    'dist/cjs/package.json': { type: 'commonjs' },
  };
  const root = scratch({ 'package.json': SERVER, ...files });
  const project = openProject([join(root, 'dist/esm')]);
  const homes = [...runtimeHomes(project, project.files).values()];
  expect(homes.map(({ dir, format }) => `${relative(root, dir)} ${format}`)).toEqual([
    'dist/cjs/mcp-runtime cjs',
    'dist/esm/mcp-runtime esm',
    'src/mcp-runtime ts',
  ]);
});
