// Writes a maintainer's word into the code, above what it is about.
import { ASSUMPTION_MARK, type AssumptionKind } from '../analysis/project/assumptions.js';
import type { Node } from '../analysis/syntax/nodes.js';
import type { FileChange } from './disk/change.js';
import { Editor } from './edit/editor.js';
import { indentOf, lineStartOf, startsLine } from './edit/style.js';

export interface GivenAssumption {
  kind: AssumptionKind;
  above: Node;
  reason: string;
}

export function assumptionChanges(assumptions: GivenAssumption[]): FileChange[] {
  const edit = new Editor();
  for (const { kind, above, reason } of assumptions) {
    const { file, start } = above;
    const indent = indentOf(above);
    // A line break would end the comment, and make code of the rest.
    const comment = `// ${ASSUMPTION_MARK} ${kind}: ${reason.replace(/[\s\p{Cc}]+/gu, ' ').trim()}`;
    if (startsLine(above)) edit.insert(file, lineStartOf(file, start), `${indent}${comment}\n`);
    else edit.insert(file, start, `\n${indent}${comment}\n${indent}`);
  }
  return edit.files.map((file) => ({
    path: file.path,
    before: file.savedText,
    after: file.asSaved(edit.textOf(file)),
  }));
}
