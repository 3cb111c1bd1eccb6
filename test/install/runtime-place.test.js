import { mkdirSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { applyChanges } from '../../codemods/disk/index.js';
import { planMigration } from '../../codemods/plan.js';
import { IMPORT_SDK } from '../project/scratch.js';
import { layOut, migrate, reviewFolder } from '../support/project.js';

const STDIO = `${IMPORT_SDK}import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
export const server = new McpServer({ name: 'a', version: '1' });
await server.connect(new StdioServerTransport());
`;
const config = (include, rootDir) => JSON.stringify({ compilerOptions: { rootDir }, include });
const indexesIn = ({ files }) => Object.keys(files).filter((name) => name.endsWith('mcp-runtime/index.ts'));

test.each([
  ['a config for examples', { 'tsconfig.json': config(['src'], 'src'), 'tsconfig.x.json': config(['examples']) }],
  ['one config for both', { 'tsconfig.json': config(['examples', 'src']) }],
  ['a config that names no folder', { 'tsconfig.json': '{}' }],
])('with %s, the runtime lies with the source', (_name, configs) => {
  const plan = migrate({ ...configs, 'examples/demo.ts': STDIO, 'src/index.ts': STDIO });
  expect(indexesIn(plan)).toEqual(['src/mcp-runtime/index.ts']);
});

test('a folder that imports the source does not get the runtime, whatever its name', () => {
  const files = { 'apps/a.ts': `import '../core/b.js';\n${STDIO}`, 'core/b.ts': STDIO };
  expect(indexesIn(migrate({ 'tsconfig.json': config(['apps', 'core']), ...files }))).toEqual([
    'core/mcp-runtime/index.ts',
  ]);
});

test('a folder whose rootDir shuts the source out gets a copy of its own', () => {
  const configs = { 'tsconfig.json': config(['src'], 'src'), 'examples/tsconfig.json': config(['.'], '.') };
  const plan = migrate({ ...configs, 'examples/demo.ts': STDIO, 'src/index.ts': STDIO });
  expect(indexesIn(plan).sort()).toEqual(['examples/mcp-runtime/index.ts', 'src/mcp-runtime/index.ts']);
});

test.each([
  ['src/linked/main.ts', '../../shared/deep/main.ts'],
  ['src/linked/folder', '../../shared/deep'],
])('the import in a file behind the link %s resolves under both of its names', (link, target) => {
  const index = `import './linked/${link.endsWith('.ts') ? '' : 'folder/'}main.js';\n`;
  const dir = layOut({ 'tsconfig.json': config(['src'], 'src'), 'shared/deep/main.ts': STDIO, 'src/index.ts': index });
  mkdirSync(join(dir, 'src/linked'));
  symlinkSync(target, join(dir, link));
  const { changes } = planMigration(reviewFolder(dir));
  const texts = Object.fromEntries(changes.map(({ path, after }) => [relative(dir, path), after]));
  const [, specifier] = /from '(.*mcp-runtime)\/index\.js'/.exec(texts['shared/deep/main.ts']);
  expect(join(link.replace('/main.ts', ''), specifier)).toBe('src/mcp-runtime');
  const forwarder = join('shared/deep', specifier);
  expect(join(forwarder, /from '(.*)'/.exec(texts[`${forwarder}/index.ts`])[1])).toBe('src/mcp-runtime/index.js');
  applyChanges(dir, changes);
  expect(planMigration(reviewFolder(dir)).changes).toEqual([]);
});
