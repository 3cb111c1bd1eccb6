import { Command, CommanderError } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { UserError } from '../analysis/project/user-error.js';
import { causeOf } from '../codemods/disk/causes.js';
import { addCheckCommand } from './commands/check.js';
import { addMigrateCommand } from './commands/migrate.js';
import { addProbeCommand } from './commands/probe.js';
import { addRecordCommand } from './commands/record.js';
import { addUndoCommand } from './commands/undo.js';
import { addVerifyCommand } from './commands/verify.js';

let outputFailure: Error | undefined;
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may close the pipe early, which is no failure of the command.
  if (error.code !== 'EPIPE') outputFailure ??= error;
});
// At the very end, so that the command's own exit code does not replace this one.
process.on('exit', () => {
  if (!outputFailure) return;
  console.error(`mcp-migrate: Cannot write to stdout: ${causeOf(outputFailure)}.`);
  process.exitCode = 2;
});

const program = new Command('mcp-migrate')
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .exitOverride();

addMigrateCommand(program);
addCheckCommand(program);
addUndoCommand(program);
addProbeCommand(program);
addRecordCommand(program);
addVerifyCommand(program);

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    console.error(error instanceof UserError ? `mcp-migrate: ${error.message}` : error);
    process.exitCode = 2;
  }
});
