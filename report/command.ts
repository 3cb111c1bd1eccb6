import { relativeName } from '../analysis/project/paths.js';
import type { Options } from '../rules/rule.js';

/** The command line that migrates these paths, to be run in `cwd`. */
export function migrateCommand(paths: string[], { singleProcess, sdkOnly }: Options, cwd: string): string {
  const words = paths.map((path) => shellWord(relativeName(cwd, path) || '.'));
  return [
    'npx mcp-migrate',
    ...words,
    ...(singleProcess ? ['--single-process'] : []),
    ...(sdkOnly ? ['--sdk-only'] : []),
  ].join(' ');
}

/** With `./` in front, a folder named `check` or `-x` is not taken for a command or an option. */
export function shellWord(path: string): string {
  const explicit = /^\.\.?(\/|$)/.test(path) ? path : `./${path}`;
  return /^[\w@./-]+$/.test(explicit) ? explicit : `'${explicit.replaceAll("'", "'\\''")}'`;
}
