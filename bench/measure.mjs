import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, flags, ROOT, runs } from './settings.mjs';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** `ms` is the time on the clock, or with `--cpu` that of all threads of all the command's Node processes. */
export function runOnce({ args, cwd, variables, prepare }) {
  prepare?.();
  const usageFile = join(CACHE, `usage-${process.pid}`);
  writeFileSync(usageFile, '');
  const preload = `--require ${JSON.stringify(join(ROOT, 'bench/usage.cjs'))}`;
  const env = { ...process.env, ...variables, BENCH_USAGE: usageFile, NODE_OPTIONS: preload };
  const stdio = ['ignore', 'ignore', 'pipe'];
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { cwd, env, stdio, maxBuffer: 1 << 28 });
  const elapsed = performance.now() - start;
  // 1 means findings.
  if (status !== 0 && status !== 1) throw new Error(`${args.join(' ')} failed in ${cwd}:\n${stderr}`);
  const lines = readFileSync(usageFile, 'utf8').trim().split('\n');
  rmSync(usageFile);
  const column = (index) => lines.map((line) => Number(line.split(' ')[index]));
  return { ms: flags.cpu ? sum(column(1)) : elapsed, mb: Math.max(...column(0)) };
}

/** Runs the commands in turn as whole processes, and gives their medians. */
export function compare(commands) {
  const rounds = Array.from({ length: runs }, () => commands.map(runOnce));
  return commands.map((_, index) => ({
    ms: median(rounds.map((round) => round[index].ms)),
    mb: median(rounds.map((round) => round[index].mb)),
  }));
}

export const cost = ({ ms, mb }) => `${Math.round(ms)} ms, ${Math.round(mb)} MB`;
export const times = (ratio) => `${ratio.toFixed(1)}×`;
export const percent = (share) => `${Math.round(100 * share)}%`;

/** Prints a Markdown table's head, and gives the function that prints a row. */
export function table(title, columns) {
  const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n## ${title}\n`);
  row(...columns);
  console.log(`${'|---'.repeat(columns.length)}|`);
  return row;
}
