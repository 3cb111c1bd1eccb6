// Tests that read the project's source or manifest, and expect to find SDK 1's name there.
import { SDK_1 } from '../catalog/sdk-exports.js';
import type { Package } from '../project/project.js';
import type { Node } from '../syntax/nodes.js';
import type { SourceFile } from '../syntax/source-file.js';
import { statementOf, stringOf, textOf } from '../syntax/tree.js';
import { sdk1LoadsIn } from './loads.js';

const READS_PROJECT = /\breadFile|\bBun\.file\b|package\.json/;
const ASSERTION = /^(await )?(expect|assert)\b/;
const NEGATION = /\.not\.|toBeUndefined|toBeFalsy|\(\s*!|doesNotMatch|\(false\)/;

export function staleAssertionsOf({ files }: Package): Node[] {
  const naming = files.filter(({ text }) => text.includes(SDK_1));
  const tests = naming.filter(({ isTest, text }) => isTest && READS_PROJECT.test(text));
  const assertions = tests.flatMap(mentionsIn).filter((node) => {
    const statement = textOf(statementOf(node));
    return ASSERTION.test(statement) && !NEGATION.test(statement);
  });
  // A generator's templates stay as they are, and its tests may be about those.
  const isTemplate = (node: Node): boolean =>
    stringOf(node)?.startsWith(SDK_1) !== true || node.parent.type === 'Property';
  const hasTemplates = (): boolean => naming.some((file) => !file.isTest && mentionsIn(file).some(isTemplate));
  return assertions.length === 0 || hasTemplates() ? [] : assertions;
}

function mentionsIn(file: SourceFile): Node[] {
  const loads = new Set<Node>(sdk1LoadsIn(file).map(({ source }) => source));
  const strings = [...file.nodesOf('Literal'), ...file.nodesOf('TemplateLiteral')];
  return strings.filter((node) => textOf(node).includes(SDK_1) && !loads.has(node));
}
