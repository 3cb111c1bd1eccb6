// Loading Prettier takes longer than a whole small run, so code that is plainly not in its style is told apart first.
import type { Node } from '../analysis/syntax/nodes.js';
import type { SourceFile } from '../analysis/syntax/source-file.js';
import type { PrettierOptions } from './prettier-config.js';

/** True only where Prettier would certainly change the file. */
export function isPlainlyUnformatted(file: SourceFile, options: PrettierOptions): boolean {
  if (options.requirePragma || /prettier-ignore|@no(format|prettier)/.test(file.text)) return false;
  const quote = options.singleQuote ? "'" : '"';
  const hasOtherQuotes = file.nodesOf('ImportDeclaration').some(({ source }) => {
    return file.text[source.start] !== quote && !/['"]/.test(String(source.value));
  });
  const unit = options.useTabs ? '\t' : ' '.repeat(Number(options.tabWidth ?? 2));
  const blocks = [...file.nodesOf('BlockStatement'), ...file.nodesOf('ClassBody')];
  return (
    hasOtherQuotes ||
    blocks.some(({ body: [first], end }) => {
      const endsAtMargin = file.text[end - 2] === '\n';
      return endsAtMargin && first !== undefined && (indentOf(first) ?? unit) !== unit;
    })
  );
}

/** Undefined where something else comes first on the line. */
function indentOf({ file: { text }, start }: Node): string | undefined {
  const before = text.slice(text.lastIndexOf('\n', start) + 1, start);
  return /^[ \t]*$/.test(before) ? before : undefined;
}
