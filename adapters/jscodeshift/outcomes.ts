import type { Node } from '../../analysis/syntax/nodes.js';
import type { Plan } from '../../codemods/plan.js';
import { placesAfter } from '../../report/moved-lines.js';

/** What the migration means for one file. */
export interface Outcome {
  after?: string;
  notes: string[];
  blockers: string[];
}

/** By the file's real path. */
export type Outcomes = Record<string, Outcome>;

/** An earlier plan, for another package, may have changed files that this one finds migrated. */
export function outcomesOf({ review, changes, notes }: Plan, earlier: Outcomes, isDry: boolean): Outcomes {
  const placeOf = placesAfter(isDry ? [] : changes, process.cwd());
  const at = ({ file, start }: Node): string => placeOf(file, start);
  const outcomes = { ...earlier };
  for (const { path } of review.facts.project.files) {
    outcomes[path] = { after: earlier[path]?.after, notes: earlier[path]?.notes ?? [], blockers: [] };
  }
  for (const { path, after } of changes) outcomes[path] = { notes: [], blockers: [], ...outcomes[path], after };
  for (const { node, message } of notes) {
    if (node) outcomes[node.file.path]!.notes.push(`${at(node)} ${message}`);
  }
  for (const { node, message, remedy } of review.blockers) {
    outcomes[node.file.path]!.blockers.push(`${at(node)} ${message} ${remedy ?? ''}`);
  }
  // The cause may lie in a file that jscodeshift was not given.
  for (const entry of review.entries) {
    const { site } = entry;
    const [cause] = review.blockersOf(entry);
    if (!cause || cause.node.file === site.file) continue;
    outcomes[site.file.path]!.blockers.push(`${at(site)} This entry point is blocked by ${at(cause.node)}.`);
  }
  return outcomes;
}
