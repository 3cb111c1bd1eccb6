import type { StructuredPatchHunk } from 'diff';
import { structuredPatch } from 'diff/lib/patch/create.js';
import picocolors from 'picocolors';
import { relativeName } from '../analysis/project/paths.js';

interface Change {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

type Colours = ReturnType<typeof picocolors.createColors>;

/** Finding the shortest diff is quadratic in the lines that differ. Past this many, the file is shown as replaced. */
const MAX_CHANGED_LINES = 6000;
const NO_NEWLINE = '\\ No newline at end of file';

/** A unified diff with names relative to `cwd`. Without colour it is exact, and `git apply` takes it. */
export function formatDiff(changes: Change[], { cwd, colour }: { cwd: string; colour: boolean }): string {
  const colours = picocolors.createColors(colour);
  const lines = changes
    .filter(({ before, after }) => before !== after)
    .flatMap(({ path, before, after }) => {
      const name = relativeName(cwd, path);
      return [
        colours.bold(`--- ${before === undefined ? '/dev/null' : headerName(`a/${name}`)}`),
        colours.bold(`+++ ${after === undefined ? '/dev/null' : headerName(`b/${name}`)}`),
        ...hunksOf(before ?? '', after ?? '').flatMap((hunk) => formatHunk(hunk, colours)),
      ];
    });
  return lines.map((line) => `${line}\n`).join('');
}

function hunksOf(before: string, after: string): StructuredPatchHunk[] {
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES };
  const patch = before && after ? structuredPatch('', '', before, after, '', '', options) : undefined;
  if (patch) return patch.hunks;
  const [removed, added] = [markedLines('-', before), markedLines('+', after)];
  const count = (lines: string[]): number => lines.filter((line) => line !== NO_NEWLINE).length;
  return [
    { oldStart: 1, oldLines: count(removed), newStart: 1, newLines: count(added), lines: [...removed, ...added] },
  ];
}

function markedLines(mark: string, text: string): string[] {
  const lines = text.split('\n').map((line) => mark + line);
  return lines.at(-1) === mark ? lines.slice(0, -1) : [...lines, NO_NEWLINE];
}

function formatHunk(hunk: StructuredPatchHunk, colours: Colours): string[] {
  // An empty range is named by the line before it.
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  const header = `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`;
  if (!colours.isColorSupported) return [header, ...hunk.lines];
  const paints: Record<string, (text: string) => string> = { '+': colours.green, '-': colours.red };
  return [colours.cyan(header), ...hunk.lines.map((line) => (paints[line[0]!] ?? String)(forTerminal(line)))];
}

/** Control characters in a source file must not steer the terminal. */
function forTerminal(line: string): string {
  return line.replace(/\r$/, '').replace(/(?!\t)\p{Cc}/gu, '\uFFFD');
}

/** As git writes it: quoted if it has special characters, and ended by a tab if it has a space. */
function headerName(name: string): string {
  const octal = (character: string): string =>
    Array.from(Buffer.from(character), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  if (/["\\\p{Cc}]/u.test(name)) return `"${name.replace(/["\\\p{Cc}]/gu, octal)}"`;
  return name.includes(' ') ? `${name}\t` : name;
}
