import { InvalidArgumentError, Option, type Command } from 'commander';

const MAX_TIMEOUT_SECONDS = 86_400;

/** Adds what `probe`, `record` and `verify` share: how to reach the server, and how to print. */
export function addServerCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .usage('[options] (URL | -- COMMAND [ARGS...])')
    .argument('[target...]', "the server's URL, or after -- the command that starts it on stdio")
    .option('-H, --header <"NAME: VALUE">', 'send this HTTP header; ${VAR} reads the environment (repeatable)', collect)
    .option('--timeout <seconds>', 'how long to wait for each reply', parseSeconds, 30)
    .addOption(new Option('--format <format>', 'how to print the result').choices(['text', 'json']).default('text'));
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function parseSeconds(value: string): number {
  const seconds = Number(value);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${MAX_TIMEOUT_SECONDS}.`);
}
