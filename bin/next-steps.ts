import { existsSync } from 'node:fs';
import { isTypeScriptSource, relativeName } from '../analysis/project/paths.js';
import { isRecord } from '../analysis/project/formats.js';
import { installCommand } from '../codemods/manifest/index.js';
import type { Plan } from '../codemods/plan.js';
import { migrateCommand, shellWord } from '../report/command.js';
import type { Outcome } from '../report/summary.js';
import { DEFAULT_BASELINE } from './commands/server-options.js';

/** The commands that the summary ends with. */
export function nextSteps({ review, changes, installation }: Plan, dryRun: boolean): Outcome['next'] {
  const { facts, options, entries, blockers } = review;
  const { project } = facts;
  const cwd = process.cwd();
  const again = migrateCommand(project.targets, options, cwd) + (options.legacy === 'reject' ? ' --legacy reject' : '');
  const hasChanges = changes.length > 0;
  const hasBaseline = existsSync(DEFAULT_BASELINE);
  const server = `${entries.some(({ kind }) => kind === 'stdio') ? '' : '<url> '}-- <server command>`;
  const steps: Outcome['next'] = [];
  if (dryRun) {
    if (hasChanges && entries.length && !hasBaseline) {
      steps.push([`npx mcp-migrate record ${server}`, 'save how the server behaves today']);
    }
    if (hasChanges) steps.push([again, 'make these changes']);
    return steps;
  }

  const install = installCommand(project);
  const scripts = project.layout.manifestIn(project.root)?.manifest.scripts;
  const root = relativeName(cwd, project.root);
  const finish = `${again} --install`;
  if (installation?.failure) steps.push([finish, 'install and check types, once the install can succeed']);
  else if (installation?.types?.errors.length) steps.push([finish, 'check again, once you have fixed those errors']);
  else if (installation?.wasFresh) steps.push([scriptsCommand(install), 'run the install scripts that were skipped']);
  else if (!installation && changes.some(({ path }) => isTypeScriptSource(path))) {
    steps.push([finish, `run \`${install}\`, check types and repair them`]);
  } else if (!installation && changes.some(({ path }) => /(package\.json|\.yaml)$/.test(path))) {
    steps.push([install, 'install SDK 2']);
  }
  if (hasChanges && isRecord(scripts) && scripts.build)
    steps.push([install.replace('install', 'run build'), 'build it again']);
  if (blockers.length) steps.push([again, 'finish, once you have dealt with what is left to you']);
  if (options.sdkOnly && !blockers.length)
    steps.push([again.replace(/ --sdk-only$/, ''), 'move to 2026-07-28, when you are ready']);
  else if (hasChanges && entries.length) {
    const purpose = hasBaseline
      ? 'compare both eras with the recording'
      : 'compare both eras with a `record` of the old code';
    steps.push([`npx mcp-migrate verify ${server}`, purpose]);
  }
  if (hasChanges) steps.push([`npx mcp-migrate undo${root ? ` ${shellWord(root)}` : ''}`, 'take this run back']);
  return steps;
}

/** An install that finds nothing to do runs no scripts either. */
function scriptsCommand(install: string): string {
  return /^p?npm /.test(install) ? install.replace('install', 'rebuild') : `${install} --force`;
}
