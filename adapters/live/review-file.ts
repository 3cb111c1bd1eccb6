import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Layout } from '../../analysis/project/layout.js';
import { cached, foldersUp } from '../../analysis/project/paths.js';
import { mentionsMcp } from '../../analysis/flow/relevance.js';
import { SourceFile } from '../../analysis/syntax/source-file.js';
import { UserError } from '../../analysis/project/user-error.js';
import type { Review } from '../../rules/review.js';
import type { Finding, Options } from '../../rules/rule.js';
import { LiveProject } from './live-project.js';

export interface FileReview {
  review: Review;
  /** Those in the file. */
  findings: Finding[];
}

const projectAt = cached((target: string) => new LiveProject(target));

/** A workspace is read once for all of its packages, which share most of their code. */
const projectOfPackage = cached((dir: string): LiveProject | undefined => {
  const layout = new Layout();
  const home = layout.nearestPackage(dir);
  return home && projectAt(layout.workspaceOf(home.dir)?.dir ?? home.manifestPath);
});

/**
 * What the rules say about one file, with `text` (less its BOM) in place of what is on disk. Throws a `UserError` where
 * a file that names MCP cannot be reviewed.
 */
export function reviewFile(path: string, text: string, options: Options): FileReview | undefined {
  try {
    const review = reviewAround(path, text, options);
    const file = review?.facts.project.fileAt(path);
    if (!review || !file) return undefined;
    if (mentionsMcp(file) && file.problem) throw new UserError(file.problem.message);
    return { review, findings: review.findings.filter(({ node }) => node.file === file) };
  } catch (error) {
    if (error instanceof UserError && !mentionsMcp(new SourceFile(path, '', text))) return undefined;
    throw error;
  }
}

function reviewAround(path: string, text: string, options: Options): Review | undefined {
  const dir = foldersUp(dirname(path)).find((folder) => existsSync(join(folder, 'package.json')));
  const project = dir === undefined ? undefined : projectOfPackage(dir);
  const review = project?.review(path, text, options);
  if (review) return review;
  // A package as it is published has nothing but its build output.
  const output = project?.onlyCodeAround(path);
  return output === undefined ? undefined : projectAt(output).review(path, text, options);
}
