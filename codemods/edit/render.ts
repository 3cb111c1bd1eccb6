import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Span } from '../../analysis/syntax/nodes.js';
import { covers } from '../../analysis/syntax/tree.js';
import { styleOf } from './style.js';

/** A node, or any other stretch of a file. */
export interface Range extends Span {
  file: SourceFile;
  /** Orders nodes that have the same range, the outer one first. */
  serial?: number;
}

/** Code whose lines move from one indentation to another. */
export interface Reindented {
  parts: Part[];
  from: string;
  to: string;
}

/** New text, with `\n` for line ends, or a stretch of the same file with whatever edits lie in it. */
export type Part = string | Range | Reindented;

export interface Edit extends Range {
  parts: Part[];
}

/** Stands for a line end inside a template literal, which reindenting must leave alone. */
const FIXED_BREAK = '\uFFFF';
/** A brace with its padding. Strings and comments are matched too, so that they are passed over. */
const PADDED_BRACE = /(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\/\/.*)|(\{ (?!\s)|(?<!\s) \})/g;
const depthOf = ({ serial }: Range): number => serial ?? Number.MAX_SAFE_INTEGER;

/** A file's text with its edits made. Edits may nest, in any order, but may not overlap in part. */
export class Rendering {
  readonly text: string;
  /** The stretches of the original that are still there. */
  readonly kept: Span[] = [];
  private readonly edits: Edit[];
  private readonly open = new Set<Edit>();
  private reindenting = 0;

  constructor(
    private readonly file: SourceFile,
    edits: Edit[],
  ) {
    const isInsertion = (edit: Edit): number => Number(edit.start === edit.end);
    // Of two edits to one node, the later encloses the earlier. Insertions at one place keep their order.
    const ordered = [...edits.filter(isInsertion), ...edits.filter((edit) => !isInsertion(edit)).reverse()];
    this.edits = ordered.sort(
      (a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end || depthOf(a) - depthOf(b),
    );
    this.text = this.renderRange({ file, start: 0, end: file.text.length, serial: -1 });
  }

  private renderParts(parts: Part[]): string {
    return parts
      .map((part) => {
        if (typeof part === 'string') return this.inStyle(part);
        return 'parts' in part ? this.renderReindented(part) : this.renderRange(part);
      })
      .join('');
  }

  private inStyle(text: string): string {
    const { eol, hasTightBraces } = styleOf(this.file);
    const spaced = hasTightBraces
      ? text.replace(PADDED_BRACE, (found, brace?: string) => brace?.trim() ?? found)
      : text;
    return spaced.replace(/\r?\n/g, eol);
  }

  private renderReindented({ parts, from, to }: Reindented): string {
    this.reindenting++;
    const text = this.renderParts(parts).replace(new RegExp(`\n${from}(?![\r\n])`, 'g'), `\n${to}`);
    return --this.reindenting ? text : text.replaceAll(FIXED_BREAK, '\n');
  }

  private renderRange(range: Range): string {
    let text = '';
    let last: Span = { start: range.start, end: range.start };
    for (const edit of this.edits) {
      if (edit.start > range.end) break;
      if (!this.belongs(edit, range)) continue;
      if (edit.start < last.end) {
        if (covers(last, edit)) continue;
        throw new Error(`Two edits overlap at ${this.file.path}:${this.file.positionOf(edit.start).line}`);
      }
      this.open.add(edit);
      text += this.keep(last.end, edit.start) + this.renderParts(edit.parts);
      this.open.delete(edit);
      last = edit;
    }
    return text + this.keep(last.end, range.end);
  }

  private belongs(edit: Edit, range: Range): boolean {
    if (!covers(range, edit) || this.open.has(edit)) return false;
    const isWholeFile = range.serial === -1;
    if (edit.start === edit.end) return isWholeFile || (range.start < edit.start && edit.end < range.end);
    return !covers(edit, range) || range.serial === undefined || depthOf(edit) >= depthOf(range);
  }

  private keep(start: number, end: number): string {
    this.kept.push({ start, end });
    const text = this.file.text.slice(start, end);
    if (!this.reindenting) return text;
    const templates = this.file.nodesOf('TemplateElement');
    return text.replace(/\n/g, (lineEnd, at: number) => {
      return templates.some((each) => each.start <= start + at && start + at < each.end) ? FIXED_BREAK : lineEnd;
    });
  }
}
