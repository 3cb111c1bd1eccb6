import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { nestingRefusal } from '../../analysis/syntax/nesting.js';
import { openProject, projectRoot } from '../../analysis/project/project.js';
import { MAX_FILE_BYTES } from '../../analysis/project/read-source.js';
import { SourceFile } from '../../analysis/syntax/source-file.js';
import { UserError } from '../../analysis/project/user-error.js';
import { IMPORT_SDK, scratch, SDK, SERVER } from './scratch.js';

const open = (cwd, ...paths) => openProject(paths, { cwd });
const names = (project) => project.files.map(({ path }) => relative(project.root, path));
const packages = (project) => project.packages.map(({ dir }) => relative(project.root, dir));
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']));

describe('which files are read', () => {
  test('the whole package, whatever part PATH names', () => {
    const root = scratch({
      'package.json': SERVER,
      ...empty('src/a.ts', 'src/b.d.ts', 'test/ü 日本.cjs', 'x.md', 'node_modules/x/i.js'),
    });
    for (const path of ['src', 'src/a.ts', '.\\src\\a.ts']) {
      const project = open(root, path);
      expect(names(project)).toEqual(['src/a.ts', 'src/b.d.ts', 'test/ü 日本.cjs']);
      expect(project.files.map((file) => project.isTargeted(file.path))).toEqual([true, path === 'src', false]);
    }
  });

  const built = {
    'package.json': SERVER,
    'tsconfig.json': '\uFEFF// ours\r\n{"compilerOptions":{"outDir":".\\\\out",},}',
    '.gitignore': '\uFEFFlib/**\r\n*.gen.js\r\n',
    'src/.gitignore': '!kept.gen.js\n',
    'bin/cli.js': "import '../dist/esm/a.js';",
    'dist/package.json': SERVER,
    'dist/cjs/package.json': { type: 'commonjs' },
    ...empty(
      'src/a.ts',
      'src/x.gen.js',
      'src/kept.gen.js',
      'dist/esm/a.js',
      'dist/cjs/a.js',
      'build/a.js',
      'out/a.js',
      'lib/a.js',
    ),
  };
  const source = ['bin/cli.js', 'src/a.ts', 'src/kept.gen.js'];

  test('build output is skipped', () => {
    expect(names(open(scratch(built)))).toEqual(source);
  });

  test.each([
    ['dist', ['dist/cjs/a.js', 'dist/esm/a.js']],
    ['dist/esm', ['dist/cjs/a.js', 'dist/esm/a.js']],
    ['out/a.js', ['out/a.js']],
    ['lib', ['lib/a.js']],
    ['src/x.gen.js', ['src/x.gen.js']],
  ])('build output is read when PATH is %s', (path, extra) => {
    const root = scratch(built);
    const project = open(root, path);
    expect(project.root).toBe(root);
    expect(names(project)).toEqual([...source, ...extra].sort());
  });

  test('a source folder named build is kept, even if git ignores it', () => {
    const root = scratch({
      'package.json': SERVER,
      '.gitignore': 'build/\n',
      'src/index.js': "import './commands/build/index.js';",
      'src/commands/build/index.js': "import './steps.js';",
      ...empty('src/commands/build/steps.js', 'src/dist/loaded-by-name.ts', 'web/dist/app.js'),
    });
    expect(names(open(root))).toEqual([
      'src/commands/build/index.js',
      'src/commands/build/steps.js',
      'src/dist/loaded-by-name.ts',
      'src/index.js',
    ]);
  });

  test('links give each real file once, and loops end', () => {
    const root = scratch({ 'package.json': SERVER, 'src/a.ts': "import './loop/loop/b.js';", 'src/b.ts': '' });
    for (const [name, target] of Object.entries({
      'src/loop': '.',
      'src/c.ts': 'a.ts',
      'src/self.ts': 'self.ts',
      'src/gone.ts': 'x',
    })) {
      symlinkSync(target, join(root, name));
    }
    const project = open(root, 'src/loop');
    expect(names(project)).toEqual(['src/a.ts', 'src/b.ts']);
    expect(project.fileAt(join(root, 'src/c.ts'))).toBe(project.files[0]);
    expect(project.resolve(project.files[0], './loop/loop/b.js')).toBe(project.files[1]);
  });

  test('imported SDK code outside the project is refused, not overlooked', () => {
    const root = scratch({
      'app/package.json': SERVER,
      'app/a.ts': "import '../shared/b.js';",
      'shared/b.ts': IMPORT_SDK,
    });
    expect(open(root, 'app').fileAt(join(root, 'shared/b.ts')).problem.message).toMatch(/outside the project/);
  });

  test('unsaved text and cached files come from `read`', () => {
    const root = scratch({ 'package.json': SERVER, 'a.ts': 'saved', 'b.ts': 'saved' });
    const kept = new SourceFile(join(root, 'b.ts'), 'b.ts', 'cached');
    const supplied = { [join(root, 'a.ts')]: 'unsaved', [kept.path]: kept, [join(root, 'new.ts')]: 'new' };
    const project = openProject([join(root, 'new.ts')], { read: (path) => supplied[path] });
    expect(project.files.map(({ text }) => text)).toEqual(['unsaved', 'cached', 'new']);
    expect(project.files[1]).toBe(kept);
  });

  test('vendored bundles are left out, unless they import the SDK or ask', () => {
    const minified = 'var a=1;'.repeat(5000);
    const inlined = `${'a();\n'.repeat(5000)}_responseHandlers.get(id) ?? "Received a response for an unknown message ID"`;
    const root = scratch({
      'package.json': SERVER,
      'vendor.js': minified,
      'inlined.cjs': `${inlined}; elicitInput()`,
      'ours.js': IMPORT_SDK + minified,
      'chunk.js': `${minified}server.elicitInput()`,
      'mapped.js': `a();\n//# sourceMappingURL=data:${'A'.repeat(50_000)}`,
    });
    expect(names(open(root))).toEqual(['chunk.js', 'mapped.js', 'ours.js']);
  });
});

describe('limits', () => {
  test.each([
    ['Latin-1', Buffer.from(`${IMPORT_SDK}// é`, 'latin1'), /not UTF-8/],
    ['UTF-16', Buffer.from(`\uFEFF${IMPORT_SDK}`, 'utf16le'), /not UTF-8/],
    ['too large', IMPORT_SDK + '\n'.repeat(MAX_FILE_BYTES), /larger than 8 MiB/],
  ])('a file that is %s is refused, and still seen to matter', (_, content, message) => {
    const [file] = open(scratch({ 'package.json': SERVER, 'a.ts': content })).files;
    expect(file.problem.message).toMatch(message);
    expect(file.text.includes(SDK)).toBe(true);
  });

  test.each([
    '(',
    '[',
    '{a:',
    'f(()=>{',
    '!',
    'a=>',
    'a+',
    'a.b().',
    'if(a){}else ',
    'if(a)b;\nelse ',
    'a?b:',
    'A<',
    '<a>',
    'a=',
    '()',
    '[0]',
    '%1',
    '>a',
    '``',
    ' as T',
    'typeof ',
  ])('endless nesting of %j is refused', (piece) =>
    expect(nestingRefusal(piece.repeat(20_000))).toMatch(/500 brackets/),
  );

  test.each([
    "a.b('(')\n",
    'f(`http://x/${a}`);',
    'x = /[(]\\(/;',
    "// it's (\n",
    '<a>b</a>\n',
    "'a',",
    'if (a) {\n  b = c\n}\n',
  ])('long flat code of %j is not', (piece) => expect(nestingRefusal(piece.repeat(20_000))).toBeUndefined());
});

describe('packages', () => {
  const members = {
    'packages/server/package.json': { ...SERVER, dependencies: { ...SERVER.dependencies, asks: 'workspace:*' } },
    'packages/asks/package.json': { name: 'asks' },
    'packages/cli/package.json': { name: 'cli', dependencies: { server: '*' } },
    'packages/other/package.json': { ...SERVER, name: 'other' },
    ...empty('packages/server/a.ts', 'packages/asks/a.ts', 'packages/cli/a.ts', 'packages/other/a.ts'),
  };

  test.each([
    ['npm', { 'package.json': { workspaces: ['packages/*'] } }],
    ['yarn', { 'package.json': { workspaces: { packages: ['./packages/**/'] } } }],
    ['pnpm', { 'pnpm-workspace.yaml': '\uFEFFpackages:\r\n  - "packages/*" # all\r\n' }],
  ])('a member of a %s workspace brings its relatives', (_, workspace) => {
    const root = scratch({ ...members, ...workspace });
    const project = open(root, 'packages/server');
    expect([project.root, projectRoot(['packages/server'], { cwd: root })]).toEqual([root, root]);
    expect(packages(project)).toEqual(['packages/asks', 'packages/cli', 'packages/server']);
    expect(packages(open(root))).toContain('packages/other');
  });

  test('members that use a hoisted SDK count toward the root', () => {
    const root = scratch({
      'package.json': { ...SERVER, workspaces: ['a', 'b'] },
      'a/package.json': { name: 'a' },
      'b/package.json': { name: 'b' },
      'a/index.ts': IMPORT_SDK,
      'b/index.ts': IMPORT_SDK,
    });
    const project = open(root, 'a');
    expect(packages(project)).toEqual(['']);
    expect(names(project)).toEqual(['a/index.ts', 'b/index.ts']);
  });

  test('nested packages stay separate, and a broken template does not stop the run', () => {
    const root = scratch({
      'package.json': SERVER,
      'example/package.json': { ...SERVER, name: 'example' },
      'template/package.json': `{ {{#if}} "${SDK}": "1" }`,
      ...empty('src/a.ts', 'example/a.ts', 'template/a.ts'),
    });
    expect(names(open(root, 'src'))).toEqual(['src/a.ts']);
    expect(open(root, 'example').root).toBe(join(root, 'example'));
    const whole = open(root);
    expect(whole.files.map((file) => whole.packageOf(file).manifest.name)).toEqual(['example', 'server']);
  });

  test.each([
    [{}, 'nowhere', /nowhere does not exist/],
    [{ 'a.ts': '' }, '.', /no package\.json/],
    [{ 'package.json': '{"name": "a",}' }, '.', /package\.json is not valid JSON/],
    [{ 'package.json': '[]' }, '.', /must hold a JSON object/],
    [{ 'package.json': {}, 'a/package.json': `{"${SDK}"` }, '.', /a.package\.json is not valid JSON/],
    [{ 'package.json': {}, 'pnpm-workspace.yaml': 'packages: [' }, '.', /not valid YAML/],
  ])('bad input %j names its cause', (files, path, message) => {
    const root = scratch(files);
    expect(() => open(root, path)).toThrow(UserError);
    expect(() => open(root, path)).toThrow(message);
  });
});
