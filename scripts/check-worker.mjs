// Runs fixtures/framework-worker under workerd, before and after its migration, with real clients of both eras.
// It installs the fixture's dependencies and miniflare in a temporary folder, so it is not part of `npm test`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as sdk2 from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const dir = mkdtempSync(join(tmpdir(), 'mcp-migrate-worker-'));
const run = (command, ...args) => execFileSync(command, args, { cwd: dir, stdio: ['ignore', 'ignore', 'inherit'] });
const install = (...names) => run('npm', 'install', '--ignore-scripts', '--no-audit', '--loglevel=error', ...names);

const INFO = { name: 'visitor', version: '1.0.0' };
const ERAS = {
  legacy: () => [new Client(INFO), StreamableHTTPClientTransport],
  modern: () => [
    new sdk2.Client(INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    sdk2.StreamableHTTPClientTransport,
  ],
};

async function startWorker() {
  const { outputFiles } = await build({
    entryPoints: [join(dir, 'src/index.ts')],
    bundle: true,
    write: false,
    format: 'esm',
    conditions: ['workerd', 'worker'],
    external: ['cloudflare:*', 'node:*'],
    alias: { path: 'node:path', os: 'node:os' },
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire('/');" },
  });
  const { Miniflare } = createRequire(join(dir, 'package.json'))('miniflare');
  return new Miniflare({
    host: '127.0.0.1',
    // Otherwise it fetches the `cf` object from Cloudflare.
    cf: false,
    modules: [{ type: 'ESModule', path: 'index.js', contents: outputFiles[0].text }],
    compatibilityDate: '2026-04-01',
    compatibilityFlags: ['nodejs_compat'],
    bindings: { GREETING: 'Hello' },
    durableObjects: { MCP_OBJECT: { className: 'Greeter', useSQLite: true } },
  });
}

async function greet(url, era) {
  const [client, Transport] = ERAS[era]();
  const headers = { authorization: 'Bearer ann', origin: 'https://app.example' };
  await client.connect(new Transport(url, { requestInit: { headers } }));
  const { content } = await client.callTool({ name: 'greet', arguments: { mark: '!' } });
  await client.close();
  return content;
}

async function check(label, eras) {
  const worker = await startWorker();
  try {
    for (const path of ['/agent', '/mcp']) {
      const url = new URL(path, await worker.ready);
      assert.equal((await fetch(url, { method: 'POST' })).status, 401);
      for (const era of eras) {
        assert.deepEqual(await greet(url, era), [{ type: 'text', text: 'Hello, ann!' }]);
        console.log(`ok ${label} ${path} ${era}`);
      }
    }
  } finally {
    await worker.dispose();
  }
}

try {
  cpSync(join(root, 'fixtures/framework-worker/before'), dir, { recursive: true });
  install('--save-dev', 'miniflare@4', '@cloudflare/workers-types@4', '@types/node@20');
  await check('before', ['legacy']);
  run(process.execPath, join(root, 'dist/cli.js'), 'src');
  install();
  const types = ['--types', '@cloudflare/workers-types,node', '--lib', 'es2022', '--module', 'preserve'];
  run(
    process.execPath,
    join(root, 'node_modules/typescript/bin/tsc'),
    '--noEmit',
    '--strict',
    '--skipLibCheck',
    ...types,
    'src/index.ts',
  );
  await check('after', ['legacy', 'modern']);
} finally {
  rmSync(dir, { recursive: true, force: true });
}
