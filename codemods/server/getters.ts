import { isOptional } from '../../analysis/server/receivers.js';
import type { Member, Node } from '../../analysis/syntax/nodes.js';
import { closest } from '../../analysis/syntax/tree.js';
import { noHandshakeState } from '../../rules/no-handshake-state.js';
import type { Codemod, Migration } from '../migration.js';
import { callHelperInstead, replaceByConditional } from './helper-call.js';
import { meetsModernClients } from './reached.js';

export const rewriteGetters: Codemod = (migration) => {
  for (const { subject, remedy } of migration.review.findingsOf(noHandshakeState)) {
    if (remedy || !subject || !meetsModernClients(migration, subject.servers)) continue;
    const { node, kind } = subject;
    if (kind !== 'capabilities' && kind !== 'version') continue;
    const helper = kind === 'version' ? 'clientVersion' : 'clientCapabilities';
    if (node.type === 'CallExpression') callHelperInstead(migration, node, helper);
    if (node.type === 'MemberExpression') replaceField(migration, node, helper);
  }
};

/** The field is private, so TypeScript reads it through a cast or by a quoted name, and has no type for it. */
function replaceField({ edit, imports }: Migration, field: Member, helper: string): void {
  const { object, file } = field;
  const call = [`${imports.runtime(field, helper)}(`, object, ')'];
  edit.replace(field, ...(file.isTypeScript ? ['(', ...call, ' as any)'] : call));
  const chain = closest(field, ({ type }) => type === 'ChainExpression');
  if (chain?.start === field.start && isOptional(field)) {
    replaceByConditional(edit, chain, [...asOperand(object), ' ? ', chain, ' : undefined']);
  }
}

function asOperand(node: Node): (string | Node)[] {
  return /^(Identifier|(Call|Member)Expression)$/.test(node.type) ? [node] : ['(', node, ')'];
}
