import { type Command, InvalidArgumentError, Option } from 'commander';
import { FORMAT_NAMES } from '../../report/formats.js';
import type { CheckFlags } from '../run-check.js';

const EXAMPLES = `
Examples:
  mcp-migrate check src
  mcp-migrate check --format html --output audit.html
  mcp-migrate check --format sarif --output mcp.sarif --max-warnings 0

Exit code: 0 with no errors, 1 with errors or too many warnings, 2 if the check could not run.`;

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('list what stands between the code and 2026-07-28, and change nothing')
    .argument('[paths...]', 'what to report on (default: the current folder)')
    .addOption(new Option('-f, --format <format>', 'how to print the result').choices(FORMAT_NAMES).default('text'))
    .option('-o, --output <file>', 'write the report to this file')
    .option('--max-warnings <count>', 'exit with 1 if there are more warnings than this', parseLimit)
    .option('--single-process', 'assume that one process serves all HTTP requests', false)
    .addHelpText('after', EXAMPLES)
    .action(async (paths: string[], flags: CheckFlags) => {
      const { runCheck } = await import('../run-check.js');
      process.exitCode = await runCheck(paths, flags);
    });
}

function parseLimit(value: string): number {
  // ESLint's way to say "no limit".
  if (value === '-1') return Infinity;
  if (/^\d+$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Give a whole number, 0 or more.');
}
