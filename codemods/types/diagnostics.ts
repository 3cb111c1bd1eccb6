import { append } from '../../analysis/syntax/source-file.js';

export interface Diagnostic {
  /** The config's, for an error that lies in no file. */
  path: string;
  /** Both start at 1. They are 0 for an error that lies in no file. */
  line: number;
  column: number;
  lineText: string;
  code: number;
  message: string;
}

/** TypeScript's codes for a value that is implicitly `any`. */
const IMPLICIT_ANY = new Set([7005, 7006, 7019, 7031, 7034]);

/** Without the old SDK, the old code has errors that it never had, and they must not excuse new ones. */
export function withoutImplicitAny(errors: Diagnostic[], changed: Set<string>): Diagnostic[] {
  return errors.filter(({ code, path }) => !IMPLICIT_ANY.has(code) || !changed.has(path));
}

/** Several configs may cover one file. */
export function errorsOf(results: { errors: Diagnostic[] }[]): Diagnostic[] {
  return distinct(results.flatMap(({ errors }) => errors));
}

export function distinct(errors: Diagnostic[]): Diagnostic[] {
  const keyOf = ({ path, line, column, code, message }: Diagnostic): string =>
    [path, line, column, code, line ? '' : message].join('\0');
  return [...new Map(errors.map((error) => [keyOf(error), error])).values()];
}

/** Lines shift, so an old error is known by its line's text or, on a line that was edited, by its message. */
export function subtract(after: Diagnostic[], before: Diagnostic[]): Diagnostic[] {
  const unmatched = new Set(before);
  let remaining = after;
  for (const traits of [['lineText', 'message'], ['lineText'], ['message']] as const) {
    const keyOf = (error: Diagnostic): string =>
      [error.path, error.code, ...traits.map((trait) => error[trait])].join('\0');
    const byKey = new Map<string, Diagnostic[]>();
    for (const error of unmatched) append(byKey, keyOf(error), error);
    remaining = remaining.filter((error) => {
      const old = byKey.get(keyOf(error))?.pop();
      return !old || !unmatched.delete(old);
    });
  }
  return remaining;
}
