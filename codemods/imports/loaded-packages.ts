// What a file imports once it is edited. A search of the text finds it, so that the file need not be parsed again.
import { splitSpecifier } from '../../analysis/project/tsconfig.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';

const SPECIFIER = /(?:\bfrom|(?:\bimport|[rR]equire|mock|Actual|ockModule)\s*\(?)\s*['"]([@\w][^'"\s]*)['"]/g;
const JSDOC_TYPE = /@(import\b|\w+ +\{)/;

/** @param matters whether a mere mention of a package would do harm, which makes it worth parsing the file */
export function specifiersLoadedBy(file: SourceFile, text: string, matters: (name: string) => boolean): string[] {
  const specifiers = Array.from(text.matchAll(SPECIFIER), (match) => match[1]!);
  if (!specifiers.some((specifier) => matters(splitSpecifier(specifier).name))) return specifiers;
  for (const mention of mentionsIn(file)) {
    if (specifiers.includes(mention)) specifiers.splice(specifiers.indexOf(mention), 1);
  }
  return specifiers;
}

/** What only looks like an import, in a comment or in code that the file holds as text. */
function mentionsIn(file: SourceFile): string[] {
  const comments = file.comments.filter(({ value }) => file.isTypeScript || !JSDOC_TYPE.test(value));
  const texts = [
    ...comments,
    ...file.nodesOf('Literal'),
    ...file.nodesOf('TemplateElement'),
    ...file.nodesOf('JSXText'),
  ];
  return [...file.text.matchAll(SPECIFIER)]
    .filter(({ index }) => texts.some(({ start, end }) => start <= index && index < end))
    .map((match) => match[1]!);
}
