// Projects under .tmp find this repository's packages, so a stand-in for the package manager has nothing to fetch.
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { scratch } from '../project/scratch.js';
import { runCli } from '../support/cli.js';
import { layOut } from '../support/project.js';

export const TSCONFIG = JSON.stringify({
  compilerOptions: { strict: true, module: 'nodenext', types: ['node'], skipLibCheck: true, noUnusedLocals: true },
  include: ['src'],
});

/** It logs its arguments, adds the SDK packages' names to the lockfile, and then fails if FAILS is set. */
const MANAGER = String.raw`#!/usr/bin/env node
const fs = require('node:fs');
if (process.argv[2] === '--version') return console.log(process.env.MANAGER_VERSION ?? '1.22.22');
fs.appendFileSync(__dirname + '/calls', [require('node:path').basename(__filename), ...process.argv.slice(2)].join(' ') + '\n');
const lockfile = process.env.LOCKFILE ?? 'package-lock.json';
const names = Object.keys(JSON.parse(fs.readFileSync('package.json', 'utf8')).dependencies).join();
if (!fs.existsSync(lockfile) || !fs.readFileSync(lockfile).includes(names)) fs.appendFileSync(lockfile, names);
if (process.env.FAILS) console.error('error ERESOLVE could not resolve'), process.exit(1);
`;

export function installable(files) {
  const dir = layOut(files);
  const managers = ['npm', 'pnpm', 'yarn', 'bun'];
  const bin = scratch(Object.fromEntries([...managers.map((name) => [name, MANAGER]), ['calls', '']]));
  for (const name of managers) chmodSync(join(bin, name), 0o755);
  return {
    dir,
    run: (args, env) => runCli(dir, args, { PATH: bin + delimiter + process.env.PATH, ...env }),
    read: (name) => readFileSync(join(dir, name), 'utf8'),
    calls: () => readFileSync(join(bin, 'calls'), 'utf8').trim().split('\n'),
  };
}
