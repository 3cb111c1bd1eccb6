import { InvalidArgumentError, Option, type Command } from 'commander';

export interface ServerOptions {
  header?: string[];
  timeout: number;
  format: 'text' | 'json';
}

const MAX_TIMEOUT_SECONDS = 86_400;

/** Adds what `probe`, `record` and `verify` share: how to reach the server, and how to print. */
export function addServerCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .usage('[options] (URL | -- COMMAND [ARGS...])')
    .argument('[target...]', "the server's URL, or after -- the command that starts it on stdio")
    .option('-H, --header <header>', 'send "Name: value" over HTTP; ${VAR} reads the environment (repeatable)', collect)
    .option('--timeout <seconds>', 'how long to wait for each reply', parseSeconds, 30)
    .addOption(new Option('--format <format>', 'how to print the result').choices(['text', 'json']).default('text'))
    .configureOutput({ outputError: (message, write) => write(explainUnknownOption(message)) });
}

/** Adds what `record` and `verify` share besides. */
export function addBaselineCommand(program: Command, name: string): Command {
  return addServerCommand(program, name)
    .option(
      '--second-header <header>',
      'what the second HTTP client sends in place of that --header (repeatable)',
      collect,
    )
    .option('--call-timeout <seconds>', 'how long a whole call may take (default: ten times --timeout)', parseSeconds);
}

export interface BaselineOptions extends ServerOptions {
  secondHeader?: string[];
  callTimeout?: number;
  baseline?: string;
  scenario?: string;
  reset?: string;
}

export const DEFAULT_BASELINE = '.mcp-migrate/baseline.json';

/** An unknown option is usually the server's own, and its value may be a credential. */
function explainUnknownOption(message: string): string {
  const option = /^error: unknown option '(--[\w-]*|-.)/.exec(message)?.[1];
  if (!option) return message;
  const suggestion =
    /^\(Did you mean .*\)$/m.exec(message)?.[0] ?? "(If it is the server's, put -- before the command.)";
  return `error: unknown option '${option}'\n${suggestion}\n`;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function parseSeconds(value: string): number {
  const seconds = Number(value);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${MAX_TIMEOUT_SECONDS}.`);
}
