import { type Command, Option } from 'commander';
import type { MigrateFlags } from '../run-migration.js';

export function addMigrateCommand(program: Command): void {
  program
    .argument('[paths...]', 'what to migrate (default: the current folder)')
    .option('--dry-run', 'print the diff and write nothing', false)
    .option(
      '--single-process',
      'promise that one process serves all HTTP requests, so that handlers can be held',
      false,
    )
    .addOption(
      new Option('--legacy <mode>', 'keep serving older clients, or reject them')
        .choices(['keep', 'reject'])
        .default('keep'),
    )
    .option('--typecheck', 'list the type errors that the migration introduces', false)
    .action(async (paths: string[], flags: MigrateFlags) => {
      const { runMigration } = await import('../run-migration.js');
      process.exitCode = await runMigration(paths, flags);
    });
}
