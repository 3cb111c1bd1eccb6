// What the runtime adds to a call of a tool that does not ask, beside the same tool on plain SDK 2.
// Usage: node bench/runtime.mjs
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { build } from 'esbuild';

const VARIANTS = ['plain', 'migrated'];
const LANES = [
  { name: 'stdio, legacy', transport: 'stdio', mode: 'legacy', calls: 200 },
  { name: 'stdio, 2026-07-28', transport: 'stdio', mode: { pin: '2026-07-28' }, calls: 200 },
  { name: 'HTTP, 2026-07-28', transport: 'http', mode: { pin: '2026-07-28' }, calls: 30 },
];
// One process can be luckier than another with the JIT, so several pairs take turns, batch by batch.
const PAIRS = 5;
const WARM_UP_BATCHES = 25;
const BATCHES = 30;

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const SERVER = pathOf('../.tmp/bench/runtime-server.mjs');
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function start(variant, { transport, mode }) {
  const args = [SERVER, variant, transport];
  const client = new Client({ name: 'bench', version: '1.0.0' }, { versionNegotiation: { mode } });
  if (transport === 'stdio') {
    await client.connect(new StdioClientTransport({ command: process.execPath, args }));
    return { client, stop: () => client.close() };
  }
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const [port] = await once(child.stdout, 'data');
  await client.connect(new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${Number(port)}/`)));
  return { client, stop: () => client.close().finally(() => child.kill()) };
}

/** Microseconds per call: the median round trip, and the server's mean CPU time. */
async function batch(client, calls) {
  const cpuSoFar = async () => Number((await client.callTool({ name: 'cpu' })).content[0].text);
  const cpuBefore = await cpuSoFar();
  const roundTrips = [];
  for (let call = 0; call < calls; call++) {
    const started = performance.now();
    await client.callTool({ name: 'add', arguments: { a: call, b: 1 } });
    roundTrips.push((performance.now() - started) * 1000);
  }
  return { 'round trip': median(roundTrips), 'server CPU': ((await cpuSoFar()) - cpuBefore) / calls };
}

async function measure(lane) {
  const samples = [];
  for (let pair = 0; pair < PAIRS; pair++) {
    const servers = await Promise.all(VARIANTS.map((variant) => start(variant, lane)));
    for (let round = 0; round < WARM_UP_BATCHES + BATCHES; round++) {
      const sample = [];
      for (const index of round % 2 ? [0, 1] : [1, 0]) sample[index] = await batch(servers[index].client, lane.calls);
      if (round >= WARM_UP_BATCHES) samples.push(sample);
    }
    await Promise.all(servers.map(({ stop }) => stop()));
  }
  return Object.keys(samples[0][0]).map((figure) => ({
    lane: lane.name,
    figure,
    'plain µs': Math.round(median(samples.map(([plain]) => plain[figure]))),
    'migrated µs': Math.round(median(samples.map(([, migrated]) => migrated[figure]))),
    'more %': +(median(samples.map(([plain, migrated]) => migrated[figure] / plain[figure])) * 100 - 100).toFixed(1),
  }));
}

const entryPoints = [pathOf('runtime-server.mjs')];
await build({ entryPoints, outfile: SERVER, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
const rows = [];
for (const lane of LANES) rows.push(...(await measure(lane)));
console.table(rows);
