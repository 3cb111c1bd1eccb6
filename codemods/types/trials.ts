// Tries edits to types in memory, all places at once, and keeps for each place the first that the compiler accepts.
import type { ts } from 'ts-morph';
import { groupBy } from '../../analysis/syntax/source-file.js';
import type { Compilation } from './compilation.js';

/** A name that has to be imported: one of the SDK's types, or a helper of the runtime. */
export interface Imported {
  name: string;
  from: 'sdk' | 'runtime';
}

/** Offsets do not count a BOM. */
export interface Place {
  path: string;
  start: number;
  end: number;
}

export interface TypeEdit extends Place {
  parts: (string | Imported)[];
}

export interface Choice {
  /** The code that must be free of errors after an option's edits. */
  scope: Place;
  /** The best comes first. If none is accepted, the code stays as it is. */
  options: TypeEdit[][];
  /** The error that it is meant to remove. */
  target?: Place & { code: number };
}

type FoundError = Place & { code: number };

const keyOf = ({ path, start, code }: FoundError): string => `${path}:${start}:${code}`;
const holds = (scope: Place, { path, start }: Place): boolean =>
  scope.path === path && scope.start <= start && start <= scope.end;

export class Trials {
  private readonly originals = new Map<string, string>();

  /** @param spell gives a name in a form that needs no import */
  constructor(
    private readonly compilation: Compilation,
    private readonly spell: (imported: Imported, path: string) => string,
  ) {}

  /** The edits of the options that were accepted. */
  choose(choices: Choice[]): TypeEdit[] {
    const paths = this.filesAffectedBy(choices);
    const known = new Set(this.errorsWith([], paths).map(keyOf));
    const remaining = new Map(choices.map((choice) => [choice, [...choice.options]]));
    for (;;) {
      const open = choices.filter((choice) => remaining.get(choice)!.length > 0);
      const optionOf = (choice: Choice): TypeEdit[] => remaining.get(choice)![0]!;
      // Two handlers may ask for the same annotation on a helper.
      const edits = [...new Map(open.flatMap(optionOf).map((edit) => [JSON.stringify(edit), edit])).values()];
      if (open.length === 0) return edits;
      const errors = this.errorsWith(edits, paths);
      const fresh = errors.filter((error) => !known.has(keyOf(error)));
      const present = new Set(errors.map(keyOf));
      let refused = open.filter(({ scope, target }) => {
        return (target && present.has(keyOf(target))) || fresh.some((error) => holds(scope, error));
      });
      if (refused.length === 0 && fresh.length === 0) return edits;
      if (refused.length === 0) refused = suspectsFor(fresh, open, optionOf);
      for (const choice of refused) remaining.get(choice)!.shift();
    }
  }

  /** An edit outside its scope changes a declaration, which other files may use. */
  private filesAffectedBy(choices: Choice[]): string[] {
    const elsewhere = new Set(
      choices.flatMap(({ scope, options }) => options.flat().flatMap((edit) => (holds(scope, edit) ? [] : edit.path))),
    );
    const scopes = choices.map(({ scope }) => scope.path);
    return [...new Set([...scopes, ...elsewhere, ...this.compilation.importersOf(elsewhere)])];
  }

  /** Their offsets are those of the text without the edits. */
  private errorsWith(edits: TypeEdit[], paths: string[]): FoundError[] {
    const byFile = new Map(groupBy(edits.toSorted(byPosition), ({ path }) => path));
    const shifts = new Map(paths.map((path) => [path, this.rewrite(path, byFile.get(path) ?? [])]));
    const { program } = this.compilation;
    return paths.flatMap((path) => {
      const file = program.getSourceFile(path)!;
      return this.compilation.errorsOf(file).flatMap(({ start = 0, code }) => {
        const offset = shifts.get(path)!(start);
        return isUnusedImport(file, start, code) ? [] : { path, start: offset, end: offset, code };
      });
    });
  }

  /** Gives the way back from an offset in the new text. */
  private rewrite(path: string, edits: TypeEdit[]): (offset: number) => number {
    if (!this.originals.has(path)) this.originals.set(path, this.compilation.program.getSourceFile(path)!.text);
    const original = this.originals.get(path)!;
    const pieces: { from: number; to: number; edit: TypeEdit }[] = [];
    let text = '';
    let done = 0;
    for (const edit of edits) {
      text += original.slice(done, edit.start);
      const from = text.length;
      text += edit.parts.map((part) => (typeof part === 'string' ? part : this.spell(part, path))).join('');
      pieces.push({ from, to: text.length, edit });
      done = edit.end;
    }
    text += original.slice(done);
    this.compilation.setText(path, text);
    return (offset) => {
      const piece = pieces.findLast(({ from }) => from <= offset);
      if (!piece) return offset;
      return offset < piece.to ? piece.edit.start : piece.edit.end + offset - piece.to;
    };
  }
}

const byPosition = (a: TypeEdit, b: TypeEdit): number => a.start - b.start || a.end - b.end;

/** For errors that lie in no choice's scope. */
function suspectsFor(errors: FoundError[], open: Choice[], optionOf: (choice: Choice) => TypeEdit[]): Choice[] {
  const paths = new Set(errors.map(({ path }) => path));
  const reachOut = open.filter((choice) => optionOf(choice).some((edit) => !holds(choice.scope, edit)));
  const nearby = (choices: Choice[]): Choice[] =>
    choices.filter((choice) => optionOf(choice).some(({ path }) => paths.has(path)));
  return [nearby(reachOut), reachOut, nearby(open), open].find((suspects) => suspects.length > 0)!;
}

/** TypeScript's codes for a name that is never used. */
const UNUSED = new Set([6133, 6192, 6196]);

/** An import that loses its last use is removed when the edits are written. */
function isUnusedImport(file: ts.SourceFile, offset: number, code: number): boolean {
  const statement = file.statements.find(({ end }) => offset < end);
  return UNUSED.has(code) && !!statement && 'importClause' in statement;
}
