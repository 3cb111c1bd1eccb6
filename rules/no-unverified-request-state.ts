import { constructionsOf } from '../analysis/server/constructions.js';
import { entriesServing } from './entries.js';
import type { Facts } from '../analysis/flow/facts.js';
import { type Server, serversBehindCall } from '../analysis/server/servers.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { bindingOf, referencesTo } from '../analysis/syntax/scope.js';
import { descendants, methodCall, textOf, withWrappers } from '../analysis/syntax/tree.js';
import type { Rule } from './rule.js';

export const noUnverifiedRequestState: Rule = {
  id: 'no-unverified-request-state',
  summary: 'Require requestState to be verified before it is trusted',
  level: 'error',
  check: (facts) =>
    facts.sdkCalls(/^Context\.mcpReq\.requestState$/).flatMap(({ site }) => {
      const servers = serversBehindCall(facts, site);
      const exposed = servers.filter((server) => !verifiesState(facts, server));
      if (facts.isTest(site.file) || !exposed.length || !isTrusted(facts, site)) return [];
      return {
        node: site,
        message: 'requestState comes from the client, which can put anything in it, and nothing verifies it here.',
        remedy: 'Mint it with createRequestStateCodec, and give the server { requestState: { verify: codec.verify } }.',
        blocks: entriesServing(facts, exposed),
      };
    }),
};

function verifiesState(facts: Facts, server: Server): boolean {
  const options = constructionsOf(facts, server).flatMap((call) => call.arguments.slice(1, 2));
  const state = options.flatMap((node) => facts.flow.read(facts.valuesOf(node), 'requestState'));
  return facts.flow.read(state, 'verify').length > 0;
}

const VERIFIER = /verif|decrypt|unseal|unsign|authenticat|timingSafeEqual|decipher|hmac/i;

/** False where the state is only tested for presence, handed to a verifier, or used as the key of a lookup. */
function isTrusted(facts: Facts, state: Node): boolean {
  const outer = withWrappers(state);
  const { parent } = outer;
  switch (parent.type) {
    case 'VariableDeclarator': {
      const binding = parent.id.type === 'Identifier' ? bindingOf(parent.id) : undefined;
      if (!binding) return true;
      const uses = referencesTo(binding);
      return !uses.some((use) => isVerified(facts, use)) && uses.some((use) => isTrusted(facts, use));
    }
    case 'LogicalExpression':
      return (parent.operator !== '&&' || parent.left !== outer) && isTrusted(facts, parent);
    case 'BinaryExpression':
      return ![parent.left, parent.right].some((side) => /^(undefined|null)$/.test(textOf(side)));
    case 'ConditionalExpression':
      return parent.test !== outer && isTrusted(facts, parent);
    case 'UnaryExpression':
    case 'IfStatement':
      return false;
    case 'CallExpression':
      return !isVerified(facts, state) && !/^(get|has|delete)$/.test(methodCall(parent)?.name ?? '');
    default:
      return true;
  }
}

function isVerified(facts: Facts, state: Node): boolean {
  const { parent } = withWrappers(state);
  if (parent.type !== 'CallExpression') return false;
  const inside = facts.flow.edgesFrom(parent).flatMap(({ target }) => descendants(target));
  return [parent, ...inside].some((node) => node.type === 'CallExpression' && VERIFIER.test(textOf(node.callee)));
}
