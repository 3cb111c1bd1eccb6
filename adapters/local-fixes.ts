// The edits that are complete and safe within one file, for `eslint --fix` and the per-file jscodeshift transforms.
import type { SourceFile } from '../analysis/syntax/source-file.js';
import type { Node, Span } from '../analysis/syntax/nodes.js';
import { assumptionChanges } from '../codemods/assumption-comments.js';
import { errorCodes } from '../codemods/client/error-codes.js';
import { Editor } from '../codemods/edit/editor.js';
import { allowMcpHeaders } from '../codemods/http/headers.js';
import { Imports } from '../codemods/imports/imports.js';
import type { Codemod } from '../codemods/migration.js';
import type { Review } from '../rules/review.js';
import type { Finding, Rule } from '../rules/rule.js';

const CODEMODS_BY_RULE: Record<string, Codemod> = {
  'no-renumbered-error-code': errorCodes,
  'require-mcp-headers': allowMcpHeaders,
};

export interface TextEdit extends Span {
  text: string;
}

export function hasLocalFix(rule: Rule): boolean {
  return rule.id in CODEMODS_BY_RULE;
}

export function localFixOf(review: Review, finding: Finding): TextEdit | undefined {
  if (finding.remedy || !hasLocalFix(finding.rule)) return undefined;
  const { file } = finding.node;
  const fixed = textWithFixes(review, file, [finding]);
  return fixed === undefined || fixed === file.savedText ? undefined : differenceOf(file.savedText, fixed);
}

/** The comment that would lift the finding. It does so only once a person has added the reason. */
export function assumptionEditOf({ assumption, node }: Finding): TextEdit | undefined {
  if (assumption?.above.file !== node.file) return undefined;
  const [change] = assumptionChanges([{ ...assumption, reason: '' }]);
  return differenceOf(node.file.savedText, change!.after!);
}

/** The file with these findings fixed and nothing else, unless that takes an import or a change to another file. */
export function textWithFixes(review: Review, file: SourceFile, findings: Finding[]): string | undefined {
  const narrowed: Review = Object.create(review, {
    findingsOf: { value: (rule: Rule) => findings.filter((finding) => finding.rule === rule) },
  });
  const [edit, imports] = [new Editor(), new RefusedImports()];
  for (const id of new Set(findings.map(({ rule }) => rule.id))) {
    CODEMODS_BY_RULE[id]!({ facts: review.facts, review: narrowed, edit, imports, notes: [] });
  }
  return imports.wasAsked || edit.files.some((each) => each !== file) ? undefined : file.asSaved(edit.textOf(file));
}

/** An import may need a package or a copy of the runtime, which only the whole migration can add. */
class RefusedImports extends Imports {
  wasAsked = false;

  override add(place: Node, _module: string, name: string): string {
    return this.runtime(place, name);
  }

  override runtime(_place: Node, name: string): string {
    this.wasAsked = true;
    return name;
  }
}

function differenceOf(before: string, after: string): TextEdit {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start: head, end: before.length - tail, text: after.slice(head, after.length - tail) };
}
