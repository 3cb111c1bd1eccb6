// Usage: npm run bench -- [SECTION…] [--quick] [--runs N] [--cpu] [--reuse-peer] [--input PACKAGE:FOLDER]…
// docs/benchmarks.md explains each.
import { mkdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { dryRuns } from './dry-run.mjs';
import { commands, eslint, install } from './interfaces.mjs';
import { runOnce, table } from './measure.mjs';
import { runtime, verify } from './runtime.mjs';
import { scaling } from './scaling.mjs';
import { CACHE, CLI, flags, runs, sectionNames } from './settings.mjs';

/** Each prints a table, and gives its rows of the table of goals. */
const SECTIONS = { migrate: dryRuns, eslint, runtime, scaling, commands, verify, install };

const names = sectionNames.length ? sectionNames : flags.quick ? ['migrate'] : Object.keys(SECTIONS);
for (const name of names) {
  if (!SECTIONS[name]) throw new Error(`There is no section ${name}. Choose from ${Object.keys(SECTIONS).join(', ')}.`);
}
mkdirSync(CACHE, { recursive: true });
// Fills the code cache. The section `commands` times the run that does so.
runOnce({ args: [CLI, '--version'], cwd: CACHE });
const method = `${flags.cpu ? 'CPU time' : 'Time on the clock'}, ${runs > 1 ? `medians of ${runs} runs` : 'one run'}`;
console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}. ${method}.`);
const goals = [];
for (const name of names) goals.push(...(await SECTIONS[name]()));
if (goals.length) {
  const row = table('Goals', ['Work', 'Measured', 'Goal']);
  for (const goal of goals) row(...goal);
}
