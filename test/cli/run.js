import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { layOut, readTree, ROOT } from '../support/project.js';

export const EXAMPLE = readTree(join(ROOT, 'fixtures/close-ticket/before'));

/** A project, and a function that runs the built command in it. */
export function sandbox(files = EXAMPLE) {
  const dir = layOut(files);
  const run = (args, env = {}) => {
    const options = { cwd: dir, encoding: 'utf8', env: { PATH: process.env.PATH, ...env } };
    return spawnSync(process.execPath, [join(ROOT, 'dist/cli.js'), ...args], options);
  };
  return { dir, run };
}
