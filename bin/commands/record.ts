import { existsSync } from 'node:fs';
import { Option, type Command } from 'commander';
import { UserError } from '../../analysis/project/user-error.js';
import { addBaselineCommand, DEFAULT_BASELINE, parseSeconds, type BaselineOptions } from './server-options.js';

interface RecordOptions extends BaselineOptions {
  initScenario?: string;
  patience: number;
  wait: boolean;
}

/** The SDK gives up on a question after 60 seconds. */
const DEFAULT_PATIENCE_SECONDS = 75;

const HELP = `
Examples:
  mcp-migrate record -- node dist/index.js
  mcp-migrate record --init-scenario scenario.jsonc -- node dist/index.js
  mcp-migrate record --scenario scenario.jsonc --baseline test/baseline.json -- node dist/index.js
  mcp-migrate record http://localhost:3000/mcp --header 'Authorization: Bearer \${TOKEN}'

Without --scenario, no tool is called. With it, the calls really run: once for a user who accepts
every question, one who declines, one who never answers, and a client that cannot be asked.
Over HTTP a second client repeats them, and a client without credentials tries to.`;

export function addRecordCommand(program: Command): void {
  const starter = new Option('--init-scenario <file>', "write a starter scenario from the server's tools, and stop");
  addBaselineCommand(program, 'record')
    .description('save how a server behaves, before migrating it')
    .option('--baseline <file>', `where to save it (default: ${DEFAULT_BASELINE})`)
    .option('--scenario <file>', 'really make the calls in this file, and save what happens')
    .addOption(starter.conflicts(['scenario', 'baseline', 'reset']))
    .option('--reset <command>', "a shell command that restores the server's data before each pass")
    .option(
      '--patience <seconds>',
      'how long the user who never answers leaves a question open',
      parseSeconds,
      DEFAULT_PATIENCE_SECONDS,
    )
    .option('--no-wait', 'leave out the user who never answers')
    .addHelpText('after', HELP)
    .action((words: string[], options: RecordOptions) =>
      options.initScenario === undefined
        ? runRecord(words, options)
        : writeStarter(options.initScenario, words, options),
    );
}

async function runRecord(words: string[], options: RecordOptions): Promise<void> {
  const behaviour = await import('../../verify/behaviour/index.js');
  const { dataFolder, writeOutput } = await import('../../codemods/disk/index.js');
  const target = behaviour.parseTarget(words, options);
  const scenario = options.scenario === undefined ? behaviour.EMPTY_SCENARIO : behaviour.readScenario(options.scenario);
  const file = options.baseline ?? DEFAULT_BASELINE;
  behaviour.assertReplaceable(file);

  const patience = options.wait ? options.patience : 0;
  const beforeCalls = (): void =>
    void process.stderr.write(behaviour.printCallNotice(scenario.calls, target, patience));
  const baseline = await behaviour.record(target, scenario, { reset: options.reset, patience, beforeCalls });
  if (options.baseline === undefined) dataFolder(process.cwd());
  writeOutput(file, behaviour.printableJson(baseline), { ownerOnly: true });

  const summary = behaviour.summariseRecord(baseline, file);
  process.stdout.write(
    options.format === 'json' ? behaviour.printableJson(summary) : behaviour.printRecord(baseline, file),
  );
}

async function writeStarter(file: string, words: string[], options: RecordOptions): Promise<void> {
  if (existsSync(file)) throw new UserError(`${file} already exists. Name a new file for the starter scenario.`);
  const { parseTarget, printableJson, recordSurface, starterScenario } =
    await import('../../verify/behaviour/index.js');
  const { writeOutput } = await import('../../codemods/disk/index.js');
  writeOutput(file, starterScenario(await recordSurface(parseTarget(words, options))));
  const next = `Wrote ${file}. Uncomment the calls that may really run, then record with --scenario ${file}.\n`;
  process.stdout.write(options.format === 'json' ? printableJson({ scenario: file }) : next);
}
