import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from './inputs.mjs';

export const ROOT = join(import.meta.dirname, '..');
export const CLI = join(ROOT, 'dist/cli.js');

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function runOnce(args, cwd) {
  const peaks = join(CACHE, `peaks-${process.pid}`);
  writeFileSync(peaks, '');
  const env = {
    ...process.env,
    BENCH_PEAKS: peaks,
    NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, 'bench/peak.cjs'))}`,
  };
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, {
    cwd,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
    maxBuffer: 1 << 28,
  });
  const ms = performance.now() - start;
  // 1 means findings.
  if (status !== 0 && status !== 1) throw new Error(`${args.join(' ')} failed in ${cwd}:\n${stderr}`);
  const kilobytes = readFileSync(peaks, 'utf8').split('\n').map(Number);
  return { ms, mb: Math.max(...kilobytes) / 1024 };
}

/** Runs the commands in turn as whole processes, after one run of each that is not counted, and gives their medians. */
export function compare(commands, runs) {
  const rounds = Array.from({ length: runs + 1 }, () => commands.map(({ args, cwd }) => runOnce(args, cwd))).slice(1);
  return commands.map((_, index) => ({
    ms: median(rounds.map((round) => round[index].ms)),
    mb: median(rounds.map((round) => round[index].mb)),
  }));
}

export const cost = ({ ms, mb }) => `${Math.round(ms)} ms, ${Math.round(mb)} MB`;
export const times = (ratio) => `${ratio.toFixed(1)}×`;

/** Prints a Markdown table's head, and gives the function that prints a row. */
export function table(title, columns) {
  const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n## ${title}\n`);
  row(...columns);
  console.log(`${'|---'.repeat(columns.length)}|`);
  return row;
}
