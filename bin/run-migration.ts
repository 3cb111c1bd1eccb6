import { counted } from '../rules/counted.js';
import { relativeName } from '../analysis/project/paths.js';
import { declaresSdk } from '../analysis/project/manifest.js';
import { UserError } from '../analysis/project/user-error.js';
import { installCommand } from '../codemods/manifest/index.js';
import { migrate } from '../codemods/migrate.js';
import type { Plan } from '../codemods/plan.js';
import { hasColour } from '../report/colours.js';
import { formatDiff } from '../report/diff.js';
import { formatSummary } from '../report/summary.js';
import { printable } from '../report/wording.js';
import type { Options } from '../rules/rule.js';
import { nextSteps } from './next-steps.js';
import { showProgress } from './progress.js';
import { canPrompt, confirm } from './prompts.js';
import { Interview } from './questions.js';
import { tuneForAnalysis } from './tune-v8.js';

export interface MigrateFlags extends Options {
  dryRun: boolean;
  typecheck: boolean;
  install?: boolean;
  input?: boolean;
}

/** Gives the exit code. */
export async function runMigration(paths: string[], flags: MigrateFlags): Promise<number> {
  tuneForAnalysis();
  const progress = showProgress();
  const wantsInstall = (plan: Plan): boolean | Promise<boolean> => {
    refuseEmptyProject(plan);
    if (flags.install || flags.typecheck || !plan.changes.length || !canPrompt(flags)) return !!flags.install;
    progress.clear();
    return confirm(
      `Also run \`${installCommand(plan.review.facts.project)}\` with scripts off, and check types?`,
      true,
    );
  };
  const interview = canPrompt(flags) ? new Interview(progress.clear) : undefined;
  const consult = interview?.consult.bind(interview);
  const plan = await migrate(paths, { ...flags, onStage: progress.show, consult, wantsInstall }).finally(
    progress.clear,
  );
  refuseEmptyProject(plan);
  const terminal = {
    cwd: process.cwd(),
    colour: hasColour,
  };
  // The copied runtime goes first, so that the user's own code is what stays on the screen.
  const ordered = plan.changes.toSorted((a, b) => Number(a.before !== undefined) - Number(b.before !== undefined));
  if (flags.dryRun && ordered.length) process.stdout.write(`${formatDiff(ordered, terminal)}\n`);
  process.stdout.write(formatSummary({ ...plan, ...flags, next: nextSteps(plan, flags.dryRun) }, terminal));
  const hasTypeErrors = flags.typecheck && (await listTypeErrors(plan));
  const { failure, types } = plan.installation ?? {};
  return plan.review.blockers.length || hasTypeErrors || failure || types?.errors.length ? 1 : 0;
}

function refuseEmptyProject({ review, changes }: Plan): void {
  const { project, files } = review.facts;
  if (changes.length || review.findings.length || files.some(({ text }) => text.includes('@modelcontextprotocol/')))
    return;
  const names = project.targets.map((target) => relativeName(process.cwd(), target) || '.').join(', ');
  const [output] = project.skipped.output;
  const hint =
    output && project.packages.some(({ manifest }) => declaresSdk(manifest))
      ? ` Build output is skipped unless you name it: npx mcp-migrate ${relativeName(process.cwd(), output)}`
      : '';
  throw new UserError(
    `There is no MCP code in ${names}: no source file imports an @modelcontextprotocol package.${hint}`,
  );
}

async function listTypeErrors({ review, changes }: Plan): Promise<boolean> {
  const { newTypeErrors, TypecheckUnavailable } = await import('../codemods/types/typecheck.js');
  console.log();
  try {
    const errors = await newTypeErrors(review.facts.project, changes, console.log);
    for (const { path, line, message } of errors)
      console.log(printable(`${relativeName(process.cwd(), path)}:${line} ${message}`));
    console.log(`${counted(errors.length, 'new type error')}.`);
    return errors.length > 0;
  } catch (error) {
    if (!(error instanceof TypecheckUnavailable)) throw error;
    console.log(error.message);
    return false;
  }
}
