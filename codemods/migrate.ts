// A whole run, for the command and for jscodeshift alike.
import { Facts } from '../analysis/flow/facts.js';
import { openProject, projectRoot } from '../analysis/project/project.js';
import { Review } from '../rules/review.js';
import type { Options } from '../rules/rule.js';
import { assumptionChanges, type GivenAssumption } from './assumption-comments.js';
import { applyChanges, interruptedRun, settleInterruptedRun, withLock } from './disk/index.js';
import { shrinkwrapWarning } from './manifest/install.js';
import { type Plan, planMigration } from './plan.js';
import { formatNewCode } from './prettier.js';

/** What the maintainer has said. */
export interface Answers {
  singleProcess: boolean;
  assumptions: GivenAssumption[];
}

export interface MigrateOptions extends Options {
  dryRun?: boolean;
  /** Is asked about each analysis, until it has no more answers. */
  consult?: (review: Review) => Promise<Answers | undefined>;
  /** Is asked, before anything is written, whether to install the packages and check types. */
  wantsInstall?: (plan: Plan) => boolean | Promise<boolean>;
  /** Is told as each stage begins. */
  onStage?: (stage: string) => void;
}

export async function migrate(paths: string[], options: MigrateOptions): Promise<Plan> {
  const root = projectRoot(paths);
  if (!options.dryRun) return withLock(root, () => migrateLocked(paths, options));
  return withNote(interruptedRun(root)?.message, await plan(paths, options));
}

/** For a caller that holds the project's lock. */
export async function migrateLocked(paths: string[], given: MigrateOptions): Promise<Plan> {
  const root = projectRoot(paths);
  const recovery = settleInterruptedRun(root);
  const { planned, options } = await planWithAnswers(root, paths, given);
  if (await options.wantsInstall?.(planned)) {
    const { writeAndInstall } = await import('./install/finish.js');
    const steps = {
      plan: () => plan(paths, options),
      review: () => new Review(new Facts(openProject(paths)), options),
      onStage: (stage: string) => options.onStage?.(stage),
    };
    return withNote(recovery, await writeAndInstall(planned, steps));
  }
  options.onStage?.('Writing');
  applyChanges(root, planned.changes);
  return withNote(recovery, withNote(shrinkwrapWarning(planned.changes), planned));
}

/** The comments are written at once, so that what was typed outlasts a failure or an undo of the migration. */
async function planWithAnswers(
  root: string,
  paths: string[],
  options: MigrateOptions,
): Promise<{ planned: Plan; options: MigrateOptions }> {
  const planned = await plan(paths, options);
  const answers = await options.consult?.(planned.review);
  if (!answers) return { planned, options };
  applyChanges(root, assumptionChanges(answers.assumptions));
  return planWithAnswers(root, paths, { ...options, singleProcess: answers.singleProcess });
}

export async function planFormatted(review: Review): Promise<Plan> {
  const planned = planMigration(review);
  return { ...planned, changes: await formatNewCode(review.facts.project, planned.changes) };
}

function plan(paths: string[], options: MigrateOptions): Promise<Plan> {
  options.onStage?.('Reading');
  const project = openProject(paths);
  options.onStage?.(`Analysing ${project.files.length} files`);
  const review = new Review(new Facts(project), options);
  options.onStage?.('Planning');
  return planFormatted(review);
}

function withNote(message: string | undefined, planned: Plan): Plan {
  return message ? { ...planned, notes: [{ message }, ...planned.notes] } : planned;
}
