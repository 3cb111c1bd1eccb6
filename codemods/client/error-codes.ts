import type { Check } from '../../analysis/error-codes/checks.js';
import { type MovedCode, movedCodesOf } from '../../analysis/error-codes/codes.js';
import { EITHER } from '../../analysis/catalog/sdk-exports.js';
import { withWrappers } from '../../analysis/syntax/tree.js';
import { noRenumberedErrorCode } from '../../rules/no-renumbered-error-code.js';
import { indentOf, startsLine } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';
import { joined, withParentheses } from './parentheses.js';

/** Gives each error number whose meaning moved its new code. */
export const errorCodes: Codemod = (migration) => {
  for (const { subject } of migration.review.findingsOf(noRenumberedErrorCode)) {
    const { node, meaning, action, check } = subject!;
    const code =
      meaning.kind === 'local'
        ? `${migration.imports.add(node, EITHER, 'SdkErrorCode')}.${meaning.becomes}`
        : String(meaning.becomes);
    if (action === 'extend') acceptAlso(migration, check!, code);
    else migration.edit.replace(node, code);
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

/** Names the numbers that may have moved, where the evidence is too thin to change them. */
export const doubtfulErrorCodes: Codemod = ({ facts, notes }) => {
  for (const code of movedCodesOf(facts)) {
    if (code.action === 'doubt') notes.push({ node: code.node, message: doubtAbout(code) });
  }
  const known = new Set(movedCodesOf(facts).map(({ node }) => node));
  for (const { site } of facts.sdkCalls(/^McpError$/)) {
    const values = facts.isTest(site.file) ? [] : site.arguments.slice(0, 1).flatMap((node) => facts.valuesOf(node));
    if (values.some((value) => value.kind === 'constant' && value.value === -32002 && !known.has(value.node))) {
      const message = 'SDK 2 sends -32002 as -32602. If clients must tell this error apart, give it another number.';
      notes.push({ node: site, message });
    }
  }
};

function doubtAbout({ meaning: { kind, number, label, becomes } }: MovedCode): string {
  const now = kind === 'local' ? `SdkErrorCode.${becomes}` : becomes;
  return `${number} is left as it is. If it stands for ${label}, that is now ${now}.`;
}
