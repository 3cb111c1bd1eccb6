import { CLIENT } from '../../analysis/catalog/sdk-exports.js';
import { oauthCodeOf, oauthErrorUsesOf } from '../../analysis/sdk/oauth-errors.js';
import { quoted } from '../edit/style.js';
import { respell } from '../imports/write-lists.js';
import type { Codemod } from '../migration.js';
import { joined } from './parentheses.js';

/** Puts SDK 2's one `OAuthError` and its `code` in place of a client's OAuth error classes. */
export const moveOAuthErrors: Codemod = ({ facts, edit, imports }) => {
  for (const { node, kind, name } of oauthErrorUsesOf(facts)) {
    if (kind === 'code') respell(edit, node, 'code');
    if (kind === 'code' || kind === 'other') continue;
    const { file, parent } = node;
    imports.takeFrom(CLIENT, file, 'OAuthError');
    const type = parent.type === 'TSTypeReference';
    if (name !== 'OAuthError') edit.replace(node, imports.add(node, CLIENT, 'OAuthError', { type }));

    const code = quoted(file, oauthCodeOf(name));
    if (kind === 'construction' && parent.type === 'NewExpression') edit.wrap(parent.arguments[0]!, `${code}, `);
    if (kind === 'test' && parent.type === 'BinaryExpression') {
      edit.replace(parent, ...joined(parent, [parent], '&&', [parent.left, `.code === ${code}`]));
    }
  }
};
