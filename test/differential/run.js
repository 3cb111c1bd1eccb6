// The differential test: every generated HTTP server that migrates with exit code 0 must behave as its original.
// CONTRIBUTING.md has the options.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { build } from 'esbuild';
import prepareRuntime from '../../scripts/runtime/prepare.mjs';
import { describe, isHarmless, plainerThan, render, specOf } from './generate/index.js';
import { writeFiles } from './judge.js';

const PROGRAMS_PER_WORKER = 150;
const FAULTS = ['broken', 'crashed', 'invalid'];

const { values: options } = parseArgs({
  options: {
    count: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    first: { type: 'string', default: '0' },
    save: { type: 'string' },
    blocked: { type: 'boolean', default: false },
  },
});

// Programs are written inside the repository, where they find its packages.
const temporary = join(import.meta.dirname, '../../.tmp');
mkdirSync(temporary, { recursive: true });
const scratch = mkdtempSync(join(temporary, 'differential-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

await prepareRuntime();
const outfile = join(scratch, 'product.js');
const entryPoints = [join(import.meta.dirname, 'product.js')];
await build({ entryPoints, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' });

let worker;
let judged = 0;
const results = new Map();

async function judge(spec) {
  const key = describe(spec);
  if (results.has(key)) return results.get(key);
  if (++judged % PROGRAMS_PER_WORKER === 0) await retireWorker();
  const workerData = { bundle: pathToFileURL(outfile).href, scratch, runsBlocked: options.blocked };
  worker ??= new Worker(new URL('worker.js', import.meta.url), { workerData });
  worker.postMessage(spec);
  const [result] = await once(worker, 'message').catch(async (error) => {
    await retireWorker();
    return [{ verdict: 'broken', detail: `the process would have died: ${error.stack}` }];
  });
  results.set(key, result);
  return result;
}

async function retireWorker() {
  await worker?.terminate();
  worker = undefined;
}

/** The plainest program that still gets this verdict. */
async function minimal(spec, verdict) {
  for (const plainer of plainerThan(spec)) {
    const staysHarmless = verdict !== 'blocked' || isHarmless(plainer);
    if (staysHarmless && (await judge(plainer)).verdict === verdict) return minimal(plainer, verdict);
  }
  return spec;
}

const reported = new Set();

async function report(found, verdict, number) {
  const spec = options.save ? await minimal(found, verdict) : found;
  const name = describe(spec);
  if (reported.has(name)) return;
  reported.add(name);
  const { detail, migrated = {} } = await judge(spec);
  console.log(`${verdict} #${number}: ${name}\n  ${detail}`);
  if (!options.save) return;
  const dir = join(options.save, `${verdict}-${options.seed}-${number}`);
  writeFiles(dir, { 'finding.txt': `${name}\n${detail}\n` });
  writeFiles(join(dir, 'before'), render(spec).files);
  writeFiles(join(dir, 'after'), migrated);
}

const counts = {
  programs: 0,
  passed: 0,
  blocked: 0,
  broken: 0,
  crashed: 0,
  invalid: 0,
  harmless: 0,
  harmlessBlocked: 0,
};
for (let number = Number(options.first); counts.programs < Number(options.count); number++) {
  const spec = specOf(options.seed, number);
  const { verdict } = await judge(spec);
  const isNeedlessBlock = verdict === 'blocked' && isHarmless(spec);
  counts.programs++;
  counts[verdict]++;
  if (isHarmless(spec)) counts.harmless++;
  if (isNeedlessBlock) counts.harmlessBlocked++;
  if (isNeedlessBlock || FAULTS.includes(verdict)) await report(spec, verdict, number);
}
await retireWorker();
console.log(JSON.stringify(counts));
process.exitCode = FAULTS.some((verdict) => counts[verdict] > 0) ? 1 : 0;
