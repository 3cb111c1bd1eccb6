// The summary's part about `--install`.
import { relativeName } from '../analysis/project/paths.js';
import { counted } from '../rules/counted.js';
import { printable } from './wording.js';

interface TypeError {
  path: string;
  line: number;
  message: string;
}

export interface Installation {
  sites: { manager: string }[];
  failure?: { dir: string; command: string; output: string | undefined };
  types?: { version: string | undefined; repaired: number; errors: TypeError[]; older: number; unchecked: string[] };
}

const LINES_OF_OUTPUT = 15;
const MOST_ERRORS = 30;
const LONGEST_MESSAGE = 300;

/** Titles, each with its lines. */
export function installationSections({ sites, failure, types }: Installation, cwd: string): [string, string[]][] {
  const nameOf = (path: string): string => printable(relativeName(cwd, path) || '.');
  if (failure) {
    const { command, dir, output } = failure;
    const lines = output?.split(/\r?\n/).filter((line) => line.trim()) ?? [
      `${command.split(' ')[0]} is not installed.`,
    ];
    const title = `\`${command}\` failed${dir === cwd ? '' : ` in ${nameOf(dir)}`}, so types were not checked`;
    return [
      [title, [...lines.slice(-LINES_OF_OUTPUT).map(printable), 'The migration is written, and nothing is lost.']],
    ];
  }
  if (sites.length === 0) return [];
  const managers = [...new Set(sites.map(({ manager }) => manager))].join(' and ');
  const installed = `Installed with ${managers}, with install scripts off.`;
  if (!types) return [['Packages', [installed, 'There is no tsconfig.json, so there were no types to check.']]];

  const { version, repaired, errors, older, unchecked } = types;
  const compiler = version ? `TypeScript ${version}` : "mcp-migrate's TypeScript";
  const found = errors.length ? counted(errors.length, 'new error') : older ? 'no new errors' : 'no errors';
  const verdict = `${compiler} finds ${found}${repaired ? `, after ${repaired} ${repaired === 1 ? 'was' : 'were'} repaired` : ''}.`;
  const lines = [
    installed,
    verdict,
    ...(older ? [`The project had ${counted(older, 'error')} before the migration, which it still has.`] : []),
    ...(unchecked.length
      ? [`No tsconfig.json covers ${unchecked.length} of the edited files, such as ${nameOf(unchecked[0]!)}.`]
      : []),
  ];
  const left = errors
    .slice(0, MOST_ERRORS)
    .map(({ path, line, message }) => `${nameOf(path)}${line ? `:${line}` : ''} ${gistOf(message)}`);
  if (errors.length > MOST_ERRORS) left.push(`and ${errors.length - MOST_ERRORS} more, which \`tsc\` lists`);
  return [
    ['Packages and types', lines],
    ['Type errors left to you', left],
  ];
}

/** TypeScript explains from the outside in, so the last line of a long message names the cause, for each overload. */
function gistOf(message: string): string {
  const lines = message.split('\n').map((line) => printable(line.trim()));
  const cut = (line: string): string => (line.length > LONGEST_MESSAGE ? `${line.slice(0, LONGEST_MESSAGE)}…` : line);
  const causes = lines.filter((_line, index) => index === lines.length - 1 || /^Overload \d/.test(lines[index + 1]!));
  return [...new Set([lines[0]!, ...causes])].map(cut).join('\n    ');
}
