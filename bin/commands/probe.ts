import { Option, type Command } from 'commander';
import { UserError } from '../../analysis/project/user-error.js';
import { addServerCommand, type ServerOptions } from './server-options.js';

interface ProbeOptions extends ServerOptions {
  era: 'auto' | 'legacy' | 'modern';
  config?: string;
}

const HELP = `
Examples:
  mcp-migrate probe -- node dist/index.js
  mcp-migrate probe https://example.com/mcp --header 'Authorization: Bearer \${TOKEN}'
  mcp-migrate probe --era modern --format json -- npx -y some-mcp-server
  mcp-migrate probe --config .vscode/mcp.json

It calls no tool. Exits 0 when a revision was agreed, 1 when the era is not on offer, 2 when it could not run.`;

export function addProbeCommand(program: Command): void {
  addServerCommand(program, 'probe')
    .description('report which protocol revisions a server speaks')
    .addOption(new Option('--era <era>', 'the era to require').choices(['auto', 'legacy', 'modern']).default('auto'))
    .option('--config <file>', 'start and probe every server in a client\'s "mcpServers" or "servers" file')
    .addHelpText('after', HELP)
    .action(runProbe);
}

async function runProbe(words: string[], options: ProbeOptions): Promise<void> {
  const { EXIT_CODES, parseTarget, printableJson, printConfigProbe, printProbe, probe, probeConfig } =
    await import('../../verify/probe/index.js');
  const asJson = options.format === 'json';

  if (options.config !== undefined) {
    if (words.length > 0 || options.header)
      throw new UserError('--config names the servers and their headers: give no others.');
    const report = await probeConfig(options.config, options.era, options);
    process.stdout.write(asJson ? printableJson(report) : printConfigProbe(report));
    process.exitCode = Math.max(0, ...report.servers.map(({ status }) => EXIT_CODES[status]));
    return;
  }

  const report = await probe(parseTarget(words, options), options.era);
  if (asJson) process.stdout.write(printableJson(report));
  else (report.status === 'failed' ? process.stderr : process.stdout).write(printProbe(report));
  process.exitCode = EXIT_CODES[report.status];
}
