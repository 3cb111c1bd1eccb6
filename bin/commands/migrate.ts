import { existsSync } from 'node:fs';
import { Command, Option } from 'commander';
import type { MigrateFlags } from '../run-migration.js';

const EXAMPLES = `
Examples:
  npx mcp-migrate ./src --dry-run   see the diff
  npx mcp-migrate ./src --install   make the changes, install SDK 2 and check types
  npx mcp-migrate undo              take them back

Exit code: 0 done, 1 something stays legacy or does not compile, 2 failure.`;

export function addMigrateCommand(program: Command): void {
  const legacy = new Option('--legacy <mode>', 'keep serving older clients, or reject them');
  const install = new Option('--install', 'also install the packages, check types, and repair what no longer compiles');
  const sdkOnly = new Option('--sdk-only', 'move to SDK 2, and leave the protocol for a later run');
  program
    .usage('[options] [paths...]\n       mcp-migrate <command> [options]')
    .argument('[paths...]', 'what to migrate (default: the current folder)')
    .addOption(install.conflicts(['dryRun', 'typecheck']))
    .option('--dry-run', 'print the diff and write nothing')
    .addOption(sdkOnly.conflicts(['legacy', 'singleProcess']))
    .option('--single-process', 'promise that one process serves every HTTP request, so that handlers can be held')
    .addOption(legacy.choices(['keep', 'reject']).default('keep'))
    .option('--typecheck', 'list the type errors that the migration introduces')
    .option('--no-input', 'ask no questions, and print the comments that would answer them')
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: Partial<MigrateFlags>) => {
      if (paths[0] === 'help' && !existsSync('help')) program.help();
      if (paths[0] && /^[a-z]+$/i.test(paths[0]) && !existsSync(paths[0])) refuseUnknownWord(program, paths[0]);
      const { runMigration } = await import('../run-migration.js');
      const defaults = { dryRun: false, typecheck: false, singleProcess: false, legacy: 'keep' } as const;
      process.exitCode = await runMigration(paths, { ...defaults, ...flags });
    });
}

/** commander suggests a command only where there are no arguments of the program's own, so ask one that has none. */
function refuseUnknownWord(program: Command, word: string): void {
  const reword = (text: string): string =>
    text.replace(/^error: unknown command '.*'/, `mcp-migrate: ${word} does not exist.`);
  const commands = new Command().exitOverride().configureOutput({ outputError: (text, write) => write(reword(text)) });
  for (const command of program.commands) commands.command(command.name());
  commands.helpCommand(false).parse([word], { from: 'user' });
}
