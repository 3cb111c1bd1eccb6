import type { SourceFile } from '../analysis/syntax/source-file.js';
import type { Review } from '../rules/review.js';
import { clientCodemods } from './client/index.js';
import type { FileChange } from './disk/change.js';
import { Editor } from './edit/editor.js';
import { frameworkCodemods } from './frameworks/index.js';
import { httpCodemods } from './http/index.js';
import { Imports } from './imports/imports.js';
import { keepImportsSorted } from './imports/order.js';
import { requireOnce } from './imports/require-once.js';
import type { Installation } from './install/finish.js';
import { keepKeysSorted } from './key-order.js';
import { markBlockers } from './mark-blockers.js';
import type { Codemod, Migration, Note } from './migration.js';
import { sdkCodemods } from './sdk/index.js';
import { serverCodemods } from './server/index.js';
import { keepInputOpen } from './server/open-input.js';

export interface Plan {
  review: Review;
  changes: FileChange[];
  notes: Note[];
  /** What `--install` did once the changes were written. */
  installation?: Installation;
}

/** A later codemod's edit of a node encloses an earlier one's. */
function codemodsFor({ options }: Review): Codemod[] {
  const protocol = options.sdkOnly ? [keepInputOpen] : [...httpCodemods, keepInputOpen, ...serverCodemods];
  return [...sdkCodemods, ...clientCodemods, ...frameworkCodemods, ...protocol, markBlockers];
}

export function planMigration(review: Review, codemods: Codemod[] = codemodsFor(review)): Plan {
  const migration: Migration = { facts: review.facts, review, edit: new Editor(), imports: new Imports(), notes: [] };
  for (const codemod of codemods) codemod(migration);
  const support = migration.imports.write(migration);
  const { project } = review.facts;
  const textOf = (file: SourceFile): string =>
    keepKeysSorted(project, file, keepImportsSorted(project, file, requireOnce(file, migration.edit.textOf(file))));
  const edited = migration.edit.files
    .filter((file) => !review.isPinned(file))
    .map((file) => ({
      path: file.path,
      before: file.savedText,
      after: unlessEmptied(file, file.asSaved(checked(file, textOf(file)))),
    }));
  const changes = [...edited, ...support].filter(({ before, after }) => before !== after);
  return { review, changes: changes.sort((a, b) => (a.path < b.path ? -1 : 1)), notes: migration.notes };
}

function checked(original: SourceFile, text: string): string {
  const problem = original.problemWith(text);
  if (!problem) return text;
  const line = text
    .slice(text.lastIndexOf('\n', problem.offset) + 1)
    .split('\n')[0]!
    .trim();
  throw new Error(
    `A fault in mcp-migrate would have broken ${original.path}, so nothing was written: ${problem.message} in: ${line}`,
  );
}

/** A file that held a session map and nothing else goes with it. */
function unlessEmptied(original: SourceFile, text: string): string | undefined {
  const wasExporting = original.nodesOf('ExportNamedDeclaration').some(({ declaration }) => declaration);
  return wasExporting && !text.trim() ? undefined : text;
}
