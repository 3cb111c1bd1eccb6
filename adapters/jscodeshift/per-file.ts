import { resolve } from 'node:path';
import { realPath, withoutBom } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { formatNewCode } from '../../codemods/prettier.js';
import { printable } from '../../report/wording.js';
import { reviewFile } from '../live/review-file.js';
import { localFixOf, textWithFixes } from '../local-fixes.js';
import { optionsOf, type Transform, withPlainErrors } from './transform.js';

/** Fixes those findings of a rule that need nothing outside their file, and names the rest. */
export function perFileTransform(ruleId: string): Transform {
  return withPlainErrors(async ({ path, source }, api, flags) => {
    const text = withoutBom(source);
    const result = reviewFile(realPath(resolve(path)), text, optionsOf(flags));
    if (!result) return source;
    const { review } = result;
    const findings = result.findings.filter(({ rule }) => rule.id === ruleId);
    const fixable = findings.filter((finding) => localFixOf(review, finding));
    for (const { node, message, remedy } of findings.filter((finding) => !fixable.includes(finding))) {
      const { line } = node.file.positionOf(node.start);
      api.report(printable(`line ${line} is left as it is: ${message} ${remedy ?? 'The transform `all` fixes it.'}`));
    }
    const file = fixable[0]?.node.file;
    if (!file) return source;
    const after = textWithFixes(review, file, fixable);
    if (after === undefined) throw new UserError('These fixes reach beyond the file. Use the transform `all`.');
    const [change] = await formatNewCode(review.facts.project, [{ path: file.path, before: file.savedText, after }]);
    const bom = source.slice(0, source.length - text.length);
    return bom + withoutBom(change!.after!);
  });
}
