// Runs the built package as a user does, so `npm run build` has to come first.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from './project.js';

export function runNode(cwd, script, args, env = { NO_COLOR: '1' }) {
  const options = { cwd, encoding: 'utf8', env: { PATH: process.env.PATH, ...env }, maxBuffer: 2 ** 28 };
  return spawnSync(process.execPath, [join(ROOT, script), ...args], options);
}

export const runCli = (cwd, args, env) => runNode(cwd, 'dist/cli.js', args, env);
