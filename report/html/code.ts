import { cached, withoutBom } from '../../analysis/project/paths.js';
import type { AuditFinding } from '../audit-types.js';
import { withoutControls } from '../wording.js';
import { type Content, type Markup, markup } from './markup.js';

export type LinesOf = (file: string) => string[];

const CONTEXT_LINES = 2;
const MAX_MARKED_LINES = 6;
/** Keeps a minified line from filling the page. */
const MAX_COLUMNS = 200;

export function lineReader(sourceOf: (file: string) => string): LinesOf {
  return cached((file: string) => withoutBom(sourceOf(file)).split(/\r\n?|\n/));
}

/** The part of a line that is shown when the interest lies at `column`. */
export function visiblePart(line: string, column: number): { text: string; shift: number } {
  const start = column > MAX_COLUMNS * 0.75 && line.length > MAX_COLUMNS ? column - MAX_COLUMNS / 4 : 0;
  const [opening, closing] = [start ? '…' : '', line.length > start + MAX_COLUMNS ? '…' : ''];
  const text = opening + withoutControls(line.slice(start, start + MAX_COLUMNS)) + closing;
  return { text, shift: start - opening.length };
}

export function codeFrame(finding: AuditFinding, linesOf: LinesOf): Markup {
  const { file, line, column, endLine, endColumn } = finding;
  const first = Math.max(line - CONTEXT_LINES, 1);
  const last = Math.min(endLine + CONTEXT_LINES, line + MAX_MARKED_LINES);
  const rows = linesOf(file)
    .slice(first - 1, last)
    .map((source, index) => {
      const number = first + index;
      const { text, shift } = visiblePart(source, number === line ? column : 1);
      if (number < line || number > endLine) return row('', number, text);
      const start = number === line ? column - 1 - shift : text.length - text.trimStart().length;
      const end = number === endLine ? endColumn - 1 - shift : text.length;
      return row(
        'hit',
        number,
        markup`${text.slice(0, start)}<mark>${text.slice(start, end)}</mark>${text.slice(end)}`,
      );
    });
  return markup`<pre class="frame" tabindex="0"><code>${rows}</code></pre>`;
}

export function isNewFile(diff: string): boolean {
  return diff.startsWith('--- /dev/null');
}

/** One file's unified diff. New files, which are mostly the copied runtime, start folded. */
export function diffView(diff: string): Markup {
  const [from = '', to = '', ...lines] = diff.replace(/\n$/, '').split(/\r?\n/);
  const isNew = isNewFile(diff);
  const name = (to === '+++ /dev/null' ? from : to).replace(/^\S+ ("?)[ab]\//, '$1').trimEnd();
  const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
  const count = (mark: string): number => lines.filter((line) => line.startsWith(mark)).length;
  const rows = lines.map((line) => markup`<span class="row ${kinds[line[0]!]}">${withoutControls(line)}\n</span>`);
  return markup`<details class="card diff"${!isNew && ' open'}>
<summary><span class="place">${withoutControls(name)}</span> ${isNew && markup`<span class="tag">new</span>`}
<span class="stat"><ins>+${count('+')}</ins> <del>−${count('-')}</del></span></summary>
<pre tabindex="0"><code>${rows}</code></pre></details>`;
}

function row(kind: string, number: number, content: Content): Markup {
  return markup`<span class="row ${kind}" data-line="${number}">${content}\n</span>`;
}
