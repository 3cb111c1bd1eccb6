import type { Command } from 'commander';
import { addBaselineCommand, DEFAULT_BASELINE, type BaselineOptions } from './server-options.js';

interface VerifyOptions extends BaselineOptions {
  restart?: boolean;
  wait: boolean;
}

const HELP = `
Examples:
  mcp-migrate verify -- node dist/index.js
  mcp-migrate verify --baseline test/baseline.json --restart -- node dist/index.js
  mcp-migrate verify http://localhost:3000/mcp --header 'Authorization: Bearer \${TOKEN}'
  mcp-migrate verify http://localhost:3000/mcp --restart -- node dist/http.js

The calls that "record" saved really run again, under a legacy client and a 2026-07-28 client.
Exits 0 when both see what was recorded, 1 when either does not, 2 when it could not run.`;

export function addVerifyCommand(program: Command): void {
  addBaselineCommand(program, 'verify')
    .description('check that a migrated server behaves as recorded, in both eras')
    .option('--baseline <file>', `the file that "record" saved (default: ${DEFAULT_BASELINE})`)
    .option('--scenario <file>', "use this file's masks and credentials, not the baseline's copy of it")
    .option('--reset <command>', "a shell command that restores the server's data before each pass")
    .option('--restart', 'also send each round of a call that asks to a new process, which a held handler fails')
    .option('--no-wait', 'leave out the user who never answers')
    .addHelpText('after', HELP)
    .action(runVerify);
}

async function runVerify(words: string[], options: VerifyOptions): Promise<void> {
  const behaviour = await import('../../verify/behaviour/index.js');
  const target = behaviour.parseTarget(words, options);
  const baseline = behaviour.readBaseline(options.baseline ?? DEFAULT_BASELINE);
  const patience = options.wait ? baseline.patience : 0;
  const report = await behaviour.verify(target, baseline, {
    scenario: options.scenario === undefined ? undefined : behaviour.readScenario(options.scenario),
    reset: options.reset,
    restart: options.restart,
    wait: options.wait,
    beforeCalls: () => process.stderr.write(behaviour.printCallNotice(baseline.scenario.calls, target, patience)),
  });
  process.stdout.write(options.format === 'json' ? behaviour.printableJson(report) : behaviour.printVerify(report));
  process.exitCode = report.passed ? 0 : 1;
}
