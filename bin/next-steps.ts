import { existsSync } from 'node:fs';
import { relativeName } from '../analysis/project/paths.js';
import { isRecord } from '../analysis/project/formats.js';
import { installCommand } from '../codemods/manifest/index.js';
import type { Plan } from '../codemods/plan.js';
import { migrateCommand, shellWord } from '../report/command.js';
import type { Outcome } from '../report/summary.js';
import { DEFAULT_BASELINE } from './commands/server-options.js';

/** The commands that the summary ends with. */
export function nextSteps({ review, changes }: Plan, dryRun: boolean): Outcome['next'] {
  const { facts, options, entries, blockers } = review;
  const { project } = facts;
  const cwd = process.cwd();
  const again = migrateCommand(project.targets, options, cwd) + (options.legacy === 'reject' ? ' --legacy reject' : '');
  const hasChanges = changes.length > 0;
  const hasBaseline = existsSync(DEFAULT_BASELINE);
  const steps: Outcome['next'] = [];
  if (dryRun) {
    if (hasChanges && entries.length && !hasBaseline) {
      steps.push(['npx mcp-migrate record -- <server command>', 'save how the server behaves today']);
    }
    if (hasChanges) steps.push([again, 'make these changes']);
    return steps;
  }

  const install = installCommand(project);
  const scripts = project.layout.manifestIn(project.root)?.manifest.scripts;
  const root = relativeName(cwd, project.root);
  if (changes.some(({ path }) => /(package\.json|\.yaml)$/.test(path))) steps.push([install, 'install SDK 2']);
  if (hasChanges && isRecord(scripts) && scripts.build)
    steps.push([install.replace('install', 'run build'), 'build it again']);
  if (blockers.length) steps.push([again, 'finish, once you have dealt with what is left to you']);
  if (hasChanges && entries.length) {
    const purpose = hasBaseline
      ? 'compare both eras with the recording'
      : 'compare both eras with a `record` of the old code';
    steps.push(['npx mcp-migrate verify -- <server command>', purpose]);
  }
  if (hasChanges) steps.push([`npx mcp-migrate undo${root ? ` ${shellWord(root)}` : ''}`, 'take this run back']);
  return steps;
}
