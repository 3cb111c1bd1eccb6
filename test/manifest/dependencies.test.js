import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openProject } from '../../analysis/project/project.js';
import { engineWarning, installCommand, updateDependencies } from '../../codemods/manifest/index.js';
import { scratch, SDK } from '../project/scratch.js';

const NEW = '@modelcontextprotocol/server';
const MOVE = { add: { [NEW]: { range: '~2.6.0' } }, remove: [SDK] };

/** The new text of each changed file, given a request per package folder. */
function update(files, requests) {
  const root = scratch(files);
  const project = openProject([root]);
  const pkgIn = (name) => project.packages.find(({ dir }) => relative(root, dir) === name);
  const changes = updateDependencies(
    project,
    Object.entries(requests).map(([name, request]) => ({ pkg: pkgIn(name), ...request })),
  );
  return Object.fromEntries(changes.map(({ path, after }) => [relative(root, path), after]));
}

const updateOne = (manifest, request = MOVE) => update({ 'package.json': manifest }, { '': request })['package.json'];

describe('formatting stays', () => {
  const forms = {
    'two spaces': (value) => `${JSON.stringify(value, null, 2)}\n`,
    'tabs, CRLF and a BOM': (value) => `\uFEFF${JSON.stringify(value, null, '\t').replaceAll('\n', '\r\n')}`,
    minified: (value) => JSON.stringify(value),
    'wide colons': (value) => JSON.stringify(value, null, 4).replaceAll('": ', '" : '),
  };

  test.each(Object.entries(forms))('%s', (_, form) => {
    const add = { ...MOVE.add, '@a/first': { range: '1' }, zod: { range: '4' }, tool: { range: '2', dev: true } };
    expect(
      updateOne(form({ name: 'é', dependencies: { [SDK]: '1', express: '5' }, z: 1 }), { add, remove: [SDK] }),
    ).toBe(
      form({
        name: 'é',
        dependencies: { '@a/first': '1', [NEW]: '~2.6.0', express: '5', zod: '4' },
        devDependencies: { tool: '2' },
        z: 1,
      }),
    );
  });

  test('a one-line object, and an unsorted one', () => {
    const form = (entry) =>
      `{\n  "dependencies": { ${entry} },\n  "peerDependencies": { "z": "1", ${entry}, "a": "1" }\n}`;
    expect(updateOne(form(`"${SDK}": "1"`))).toBe(form(`"${NEW}": "~2.6.0"`));
  });
});

test('new packages take the places of the old one', () => {
  const manifest = (name, range) => ({
    devDependencies: { [name]: range },
    peerDependencies: { [name]: range },
    peerDependenciesMeta: { [name]: { optional: true } },
    bundleDependencies: ['@a/a', name],
  });
  expect(updateOne(manifest(SDK, '1'))).toBe(`${JSON.stringify(manifest(NEW, '~2.6.0'), null, 2)}\n`);
});

test("a library's helper is a dependency, not a peer, and a dev dependency moves when the code needs it", () => {
  const add = { helper: { range: '3' }, other: { range: '9' } };
  const after = updateOne({ peerDependencies: { [SDK]: '1' }, devDependencies: { other: '1' } }, { add });
  expect(JSON.parse(after)).toEqual({ peerDependencies: { [SDK]: '1' }, dependencies: { helper: '3', other: '1' } });
});

test('overrides keep pinning what other packages bring, and never hold a raise back', () => {
  const manifest = {
    dependencies: { [SDK]: '1.2.3', zod: '4.1.0' },
    overrides: { lib: { [SDK]: `$${SDK}` }, zod: '4.1.0' },
  };
  expect(JSON.parse(updateOne(manifest, { ...MOVE, raise: { zod: '^4.2.0' } }))).toEqual({
    dependencies: { [NEW]: '~2.6.0', zod: '^4.2.0' },
    overrides: { lib: { [SDK]: '1.2.3' }, zod: '^4.2.0' },
  });
});

test("an override of the old SDK's own dependencies stays", () => {
  const overrides = { [SDK]: { hono: '4.1.0' } };
  expect(JSON.parse(updateOne({ dependencies: { [SDK]: '1' }, overrides })).overrides).toEqual(overrides);
});

test('nothing changes where all is in place, or a package is linked', () => {
  expect(
    updateOne({ dependencies: { [NEW]: 'workspace:*' } }, { ...MOVE, raise: { [NEW]: '~2.6.0' } }),
  ).toBeUndefined();
});

describe('catalogs', () => {
  const member = (name, range) => ({ name, dependencies: { [SDK]: range, zod: range } });
  const workspace = (yaml, range = 'catalog:') => ({
    'pnpm-workspace.yaml': yaml,
    'a/package.json': member('a', range),
    'b/package.json': member('b', range),
  });
  const yaml = (...lines) =>
    ['\uFEFFpackages: [a, b]', 'catalog:', '  # pinned', ...lines, '', 'other: 1', ''].join('\r\n');
  const old = yaml(`  "${SDK}": ^1.2.0 # why`, '  zod: 4.1.0');

  test('an entry stays while a member uses it', () => {
    const after = update(workspace(old), { a: { ...MOVE, raise: { zod: '^4.2.0' } } });
    expect(after['pnpm-workspace.yaml']).toBe(yaml(`  "${SDK}": ^1.2.0 # why`, `  "${NEW}": ~2.6.0`, '  zod: ^4.2.0'));
    expect(JSON.parse(after['a/package.json']).dependencies).toEqual({ [NEW]: 'catalog:', zod: 'catalog:' });
    expect(after['b/package.json']).toBeUndefined();
  });

  test('it goes with the last one', () => {
    expect(update(workspace(old), { a: MOVE, b: MOVE })['pnpm-workspace.yaml']).toBe(
      yaml(`  "${NEW}": ~2.6.0`, '  zod: 4.1.0'),
    );
  });

  test('a named catalog, in flow style', () => {
    const named = (entry) => `packages: [a, b]\ncatalogs:\n  mcp: { ${entry}, zod: '4' }\n`;
    const after = update(workspace(named(`'${SDK}': '1'`), 'catalog:mcp'), { a: MOVE, b: MOVE });
    expect(after['pnpm-workspace.yaml']).toBe(named(`'${NEW}': '~2.6.0'`));
    expect(JSON.parse(after['b/package.json']).dependencies[NEW]).toBe('catalog:mcp');
  });

  test("bun's catalog and a hoisted package share the root's file", () => {
    const root = (catalog, hono) => ({ workspaces: { packages: ['a'], catalog }, dependencies: { hono } });
    const files = { 'package.json': root({ [SDK]: '1' }, '3'), 'a/package.json': member('a', 'catalog:') };
    const after = update(files, { a: { ...MOVE, raise: { hono: '4' } } });
    expect(JSON.parse(after['package.json'])).toEqual(root({ [NEW]: '~2.6.0' }, '4'));
  });
});

test.each([
  [{}, 'npm install'],
  [{ 'pnpm-lock.yaml': '' }, 'pnpm install'],
  [{ 'bun.lockb': '' }, 'bun install'],
  [{ 'package.json': { packageManager: 'yarn@4.1.0' }, 'package-lock.json': '' }, 'yarn install'],
  [{ 'package.json': { packageManager: 'echo hello' } }, 'npm install'],
])('%j installs with %s', (files, command) => {
  expect(installCommand(openProject([scratch({ 'package.json': {}, ...files })]))).toBe(command);
});

test('engines that allow an older Node get a warning', () => {
  const warns = (node) => engineWarning({ manifest: { engines: { node } } }) !== undefined;
  expect(['>=18', '^18 || ^20', '*', '>= 16.0'].filter(warns)).toHaveLength(4);
  expect(['>=20', '22.x', '^20.19 || >=22', 'lts', undefined].filter(warns)).toEqual([]);
});

describe('YAML anchors survive', () => {
  const workspace = (settings, request) =>
    update(
      {
        'package.json': { name: 'root' },
        'pnpm-workspace.yaml': `packages: [a]\n${settings}`,
        'a/package.json': { name: 'a', dependencies: { [SDK]: 'catalog:', zod: 'catalog:' } },
      },
      { a: request },
    )['pnpm-workspace.yaml'].replace('packages: [a]\n', '');

  test('an entry that goes leaves its anchor with the first alias', () => {
    const rest = (first) => `overrides:\n  '${SDK}': ${first}\n  'b>${SDK}': *mcp\n`;
    expect(workspace(`catalog:\n  '${SDK}': &mcp ^1.32.0\n${rest('*mcp')}`, MOVE)).toBe(
      `catalog:\n  '${NEW}': ~2.6.0\n${rest('&mcp ^1.32.0')}`,
    );
  });

  test.each([
    ['catalog:\n  zod: &v ^4.0.0\n  other: *v\n', 'catalog:\n  zod: ^4.2.0\n  other: &v ^4.0.0\n'],
    ['catalog:\n  other: &v ^4.0.0\n  zod: *v\n', "catalog:\n  other: &v ^4.0.0\n  zod: '^4.2.0'\n"],
    ['catalog:\n  zod: &v ^4.0.0\noverrides:\n  zod: *v\n', 'catalog:\n  zod: &v ^4.2.0\noverrides:\n  zod: *v\n'],
    ['shared: &all\n  zod: ^4.0.0\ncatalog: *all\n', 'shared: &all\n  zod: ^4.2.0\ncatalog: *all\n'],
  ])('raising a range changes no other package: %j', (before, after) => {
    expect(workspace(before, { raise: { zod: '^4.2.0' } })).toBe(after);
  });
});
