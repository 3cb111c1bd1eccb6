import { Facts } from '../analysis/facts.js';
import { openProject } from '../analysis/project/project.js';
import { applyChanges } from '../codemods/disk/index.js';
import { planMigration } from '../codemods/plan.js';
import { formatDiff } from '../report/diff.js';
import { Review } from '../rules/review.js';
import type { Options } from '../rules/rule.js';

export interface MigrateFlags extends Options {
  dryRun: boolean;
  typecheck: boolean;
}

export async function runMigration(paths: string[], flags: MigrateFlags): Promise<number> {
  const project = openProject(paths);
  const { review, changes, notes } = planMigration(new Review(new Facts(project), flags));
  if (flags.dryRun) process.stdout.write(formatDiff(changes, { cwd: process.cwd(), colour: false }));
  else applyChanges(project.root, changes);
  for (const { message } of notes) console.log(message);
  const blockers = review.findings.filter(({ blocks, pinsPackage }) => blocks?.length || pinsPackage);
  for (const { node, message, remedy } of blockers) {
    console.log(`${node.file.name}:${node.file.positionOf(node.start).line} ${message} ${remedy}`);
  }
  return blockers.length ? 1 : 0;
}
