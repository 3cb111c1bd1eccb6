import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { parseScenario } from '../../verify/behaviour/scenario.js';
import { parseTarget } from '../../verify/server/target.js';

export const here = (file) => fileURLToPath(new URL(file, import.meta.url));

export const wire = (habits = {}) => [process.execPath, here('servers/wire.cjs'), JSON.stringify(habits)];
export const tickets = (stage) => [process.execPath, here('servers/tickets.js'), stage];
export const target = (words, options) => parseTarget([words].flat(), { timeout: 60, ...options });
export const scenario = (calls, more) => parseScenario({ calls, ...more }, 'scenario');
export const failures = ({ checks }) =>
  checks.filter(({ passed }) => !passed).map(({ name, era }) => `${era}: ${name}`);

export function scratch(files = {}) {
  mkdirSync(here('../../.tmp'), { recursive: true });
  const folder = mkdtempSync(here('../../.tmp/verify-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content.constructor === Object ? JSON.stringify(content) : content);
  }
  return folder;
}

/** Serves `handler` on a loopback port until the test ends, and returns its URL. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts the built CLI. `done` gives its exit code and output. */
export function startCli(args, { cwd, env } = {}) {
  const child = spawn(process.execPath, [here('../../dist/cli.js'), ...args], {
    cwd,
    env: { ...process.env, NO_COLOR: '1', ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (chunk) => (output[name] += chunk));
  return { child, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

export const cli = (args, options) => startCli(args, options).done;
