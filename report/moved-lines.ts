import { diffLines } from 'diff/lib/diff/line.js';
import { cached, relativeName } from '../analysis/project/paths.js';
import type { SourceFile } from '../analysis/syntax/source-file.js';

export interface Change {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** Findings know the text as it was read. This gives `file:line` in the text that is on disk after the changes. */
export function placesAfter(changes: Change[], cwd: string): (file: SourceFile, offset: number) => string {
  const linesOf = cached((file: SourceFile): number[] | undefined => {
    const after = changes.find(({ path }) => path === file.path)?.after;
    if (after === undefined) return undefined;
    const moved = [0];
    let line = 1;
    for (const { added, removed, count, value } of diffLines(file.text, after, {
      ignoreWhitespace: true,
      maxEditLength: 6000,
    }) ?? []) {
      if (!added) for (let index = 0; index < count; index++) moved.push(removed ? line : line + index);
      if (!removed) line += count;
      // A changed line stands after the comment lines that were put above it.
      const comments = added
        ? (/^(\s*\/\/.*\n)+/.exec(value.replaceAll('\r', ''))?.[0].split('\n').length ?? 1) - 1
        : 0;
      for (let index = moved.length - 1; comments && moved[index] === line - count; index--) moved[index]! += comments;
    }
    return moved;
  });
  return (file, offset) => {
    const { line } = file.positionOf(offset);
    return `${relativeName(cwd, file.path)}:${linesOf(file)?.[line] ?? line}`;
  };
}
