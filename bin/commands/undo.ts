import { existsSync, statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { counted } from '../../rules/counted.js';
import { UserError } from '../../analysis/project/user-error.js';

export function addUndoCommand(program: Command): void {
  program
    .command('undo')
    .description('take back the latest run, byte for byte')
    .argument('[path]', 'the project, or any folder in it', '.')
    .action(runUndo);
}

async function runUndo(path: string): Promise<void> {
  if (!existsSync(path)) throw new UserError(`${path} does not exist.`);
  const { findUndoRoot, undo, withLock } = await import('../../codemods/disk/index.js');
  const root = findUndoRoot(statSync(path).isDirectory() ? path : dirname(path));
  if (!root) throw new UserError(`There is no run to undo in or above ${resolve(path)}.`);
  const { restored, removed, wasInterrupted, earlierRuns } = await withLock(root, () => undo(root));

  const place = relative('.', root) ? ` in ${root}` : '';
  const run = wasInterrupted ? 'the interrupted run' : 'the latest run';
  console.log(`Undid ${run}${place}: ${counted(restored.length, 'file')} restored, ${removed.length} removed.`);
  if (restored.some((file) => /(package\.json|pnpm-workspace\.yaml)$/.test(file))) {
    console.log('If you have installed packages since that run, install again.');
  }
  if (earlierRuns > 0) console.log(`Undo again to take back the run before it (${earlierRuns} left).`);
}
