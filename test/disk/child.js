// A run in a process of its own, for the tests to kill, starve or race. It takes one JSON argument.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { applyChanges, undo, withLock } from '../../codemods/disk/index.js';

const { root, action, changes, killAt, failAt } = JSON.parse(process.argv[2]);

const WRITES = ['mkdirSync', 'writeFileSync', 'fsyncSync', 'renameSync', 'rmSync', 'rmdirSync'];
let calls = 0;
for (const name of failAt ? ['writeFileSync', 'renameSync'] : WRITES) {
  const real = fs[name];
  fs[name] = (...parameters) => {
    calls++;
    if (calls === killAt) process.kill(process.pid, 'SIGKILL');
    if (calls === failAt) throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    return real(...parameters);
  };
}
syncBuiltinESMExports();

const actions = {
  apply: () => applyChanges(root, changes),
  undo: () => undo(root),
  async count() {
    const path = join(root, 'count.txt');
    const before = fs.readFileSync(path, 'utf8');
    await sleep(30);
    applyChanges(root, [{ path, before, after: `${before}x` }]);
  },
};

try {
  await withLock(root, actions[action]);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
