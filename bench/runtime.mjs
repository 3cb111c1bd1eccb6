// What the runtime adds to a call of a tool that does not ask, beside the same tool on plain SDK 2.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { compare, cost, median, table } from './measure.mjs';
import { writeServer } from './servers.mjs';
import { CLI, runs } from './settings.mjs';

const LANES = [
  { name: 'stdio, legacy', transport: 'stdio', mode: 'legacy', calls: 200 },
  { name: 'stdio, 2026-07-28', transport: 'stdio', mode: { pin: '2026-07-28' }, calls: 200 },
  { name: 'HTTP, 2026-07-28', transport: 'http', mode: { pin: '2026-07-28' }, calls: 30 },
];
// One process can be luckier than another with the JIT, so each run has a new pair, and the two take turns, batch by batch.
const WARM_UP_BATCHES = 25;
const BATCHES = 30;

const runCli = (cwd, ...args) => execFileSync(process.execPath, [CLI, ...args], { cwd });

async function start(dir, { transport, mode }) {
  const args = [join(dir, `${transport}.js`)];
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
  return { roundTrip: median(roundTrips), cpu: ((await cpuSoFar()) - cpuBefore) / calls };
}

async function samplesOf(lane, dirs) {
  const samples = [];
  for (let pair = 0; pair < runs; pair++) {
    const servers = await Promise.all(dirs.map((dir) => start(dir, lane)));
    for (let round = 0; round < WARM_UP_BATCHES + BATCHES; round++) {
      const sample = [];
      for (const index of round % 2 ? [0, 1] : [1, 0]) sample[index] = await batch(servers[index].client, lane.calls);
      if (round >= WARM_UP_BATCHES) samples.push(sample);
    }
    await Promise.all(servers.map(({ stop }) => stop()));
  }
  return samples;
}

export async function runtime() {
  const dirs = [writeServer('plain'), writeServer('original')];
  runCli(dirs[1], '.');
  const row = table('Runtime', ['Lane', 'Round trip, plain', 'Migrated', 'Server CPU, plain', 'Migrated']);
  const goals = [];
  for (const lane of LANES) {
    const samples = await samplesOf(lane, dirs);
    const cells = ['roundTrip', 'cpu'].flatMap((figure) => {
      const more = median(samples.map(([plain, migrated]) => migrated[figure] / plain[figure])) * 100 - 100;
      return [
        `${Math.round(median(samples.map(([plain]) => plain[figure])))} µs`,
        `${more < 0 ? '' : '+'}${more.toFixed(1)}%`,
      ];
    });
    row(lane.name, ...cells);
    if (lane.mode !== 'legacy') goals.push([`Server CPU for a call that does not ask (${lane.name})`, cells[3], '+3%']);
  }
  return goals;
}

export function verify() {
  const row = table('record and verify', ['Command', 'Cost']);
  const cwd = writeServer('original');
  const measure = (name) =>
    row(name, cost(compare([{ args: [CLI, name, '--', process.execPath, 'stdio.js'], cwd }])[0]));
  measure('record');
  runCli(cwd, '.');
  measure('verify');
  return [];
}
