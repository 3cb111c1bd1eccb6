import { noHandshakeState } from '../../rules/no-handshake-state.js';
import type { Codemod } from '../migration.js';
import { callHelperInstead } from './helper-call.js';
import { meetsModernClients } from './reached.js';

export const rewriteGetters: Codemod = (migration) => {
  for (const { subject, remedy } of migration.review.findingsOf(noHandshakeState)) {
    const { node, kind, servers } = subject!;
    if (remedy || node.type !== 'CallExpression' || !meetsModernClients(migration, servers)) continue;
    if (kind === 'capabilities') callHelperInstead(migration, node, 'clientCapabilities');
    if (kind === 'version') callHelperInstead(migration, node, 'clientVersion');
  }
};
