import { existsSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Facts } from '../analysis/flow/facts.js';
import { isInside, readIfPresent, realPath } from '../analysis/project/paths.js';
import { openProject, type Project } from '../analysis/project/project.js';
import { UserError } from '../analysis/project/user-error.js';
import { interruptedRun, writeOutput } from '../codemods/disk/index.js';
import { keepsSessions } from '../codemods/http/plan/sessions.js';
import { auditOf } from '../report/audit.js';
import { hasColour } from '../report/colours.js';
import { formatAudit, type FormatName } from '../report/formats.js';
import { isReport } from '../report/recognise.js';
import { verdictOf } from '../report/wording.js';
import { Review } from '../rules/review.js';
import { DEFAULT_OPTIONS } from '../rules/rule.js';
import { tuneForAnalysis } from './tune-v8.js';

export interface CheckFlags {
  format: FormatName;
  output?: string;
  maxWarnings?: number;
  singleProcess: boolean;
}

export async function runCheck(paths: string[], flags: CheckFlags): Promise<number> {
  const { format, output, singleProcess, maxWarnings = Infinity } = flags;
  tuneForAnalysis();
  const cwd = process.cwd();
  const project = openProject(paths);
  if (output && belongsTo(project, output)) {
    throw new UserError(`${output} is part of the project, and the report would replace it. Name another file.`);
  }
  const interrupted = interruptedRun(project.root);
  if (interrupted) console.error(interrupted.message);

  const review = new Review(new Facts(project), { ...DEFAULT_OPTIONS, singleProcess });
  const audit = auditOf(review, cwd, keepsSessions);
  const report = await formatAudit(format, audit, {
    colour: !output && hasColour,
    sourceOf: (file) => project.fileAt(file)?.text ?? '',
    diff: () => proposedDiff(review, cwd),
  });
  if (output) {
    writeOutput(output, report);
    console.error(`${verdictOf(audit)} The report is in ${output}.`);
  } else {
    // Unlike a plain write, this lets a reader such as `head` stop early.
    console.log(report.trimEnd());
  }

  const { errors, warnings } = audit.summary;
  if (warnings > maxWarnings) console.error(`Too many warnings: ${warnings}, and --max-warnings is ${maxWarnings}.`);
  return errors > 0 || warnings > maxWarnings || audit.unreadable.length > 0 ? 1 : 0;
}

/** Any file in the project with something in it, unless that is an earlier report. */
function belongsTo(project: Project, output: string): boolean {
  const path = realPath(resolve(output));
  const isOwn = isInside(path, project.root) || !!project.fileAt(path) || basename(path) === 'package.json';
  const text = isOwn && existsSync(path) && statSync(path).isFile() ? readIfPresent(path) : undefined;
  return !!text && !isReport(text);
}

async function proposedDiff(review: Review, cwd: string): Promise<string[]> {
  const [{ planFormatted }, { formatDiff }] = await Promise.all([
    import('../codemods/migrate.js'),
    import('../report/diff.js'),
  ]);
  const { changes } = await planFormatted(review);
  return changes.map((change) => formatDiff([change], { cwd, colour: false }));
}
