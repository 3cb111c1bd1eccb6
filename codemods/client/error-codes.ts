import type { Check } from '../../analysis/error-codes/checks.js';
import { withWrappers } from '../../analysis/syntax/tree.js';
import { noRenumberedErrorCode } from '../../rules/no-renumbered-error-code.js';
import { indentOf, startsLine } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';
import { joined, withParentheses } from './parentheses.js';

/** Gives each error number whose meaning moved its new code. */
export const errorCodes: Codemod = (migration) => {
  for (const { subject, remedy } of migration.review.findingsOf(noRenumberedErrorCode)) {
    if (remedy) continue;
    const { node, meaning, action, check } = subject!;
    if (action === 'extend') acceptAlso(migration, check!, String(meaning.becomes));
    else migration.edit.replace(node, String(meaning.becomes));
  }
};

function acceptAlso({ edit }: Migration, { site, code, subject }: Check, added: string): void {
  if (site.type === 'BinaryExpression') {
    const second = [...withParentheses(subject), ` ${site.operator} ${added}`];
    edit.replace(site, ...joined(site, [site], site.operator.startsWith('!') ? '&&' : '||', second));
  } else if (site.type === 'SwitchCase') {
    edit.wrap(site, `case ${added}:${startsLine(site) ? `\n${indentOf(site)}` : ' '}`);
  } else {
    const item = withWrappers(code);
    edit.wrap(item, '', `,${startsLine(item) ? `\n${indentOf(item)}` : ' '}${added}`);
  }
}
