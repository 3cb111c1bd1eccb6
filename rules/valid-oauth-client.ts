import { oauthProvidersOf } from '../analysis/client/oauth-providers.js';
import type { Facts } from '../analysis/flow/facts.js';
import { type Redemption, redemptionsOf } from '../analysis/sdk/oauth-callbacks.js';
import { isOnSdk1 } from '../analysis/sdk/sides.js';
import type { Node } from '../analysis/syntax/nodes.js';
import type { Report, Rule } from './rule.js';

const NO_ISSUER =
  "This redeems an authorization code without the callback's `iss`. SDK 2 refuses that wherever the authorization server sends one.";

const PROVIDER_FAULTS = {
  'lost-discovery-state': {
    message:
      'SDK 2 refuses to redeem a code unless `discoveryState()` gives back what this saved, and it is not kept where the code verifier is.',
    remedy: 'Store the state beside the code verifier, and return it from `discoveryState()`.',
  },
  'scope-all': {
    message:
      "When a client's registration is refused, SDK 2 calls this with 'client' and then 'tokens' instead of 'all', so the old credentials would stay.",
    remedy: "Handle the scopes 'client' and 'tokens'.",
  },
};

export const validOauthClient: Rule<Redemption> = {
  id: 'valid-oauth-client',
  summary: "Require an OAuth client to pass the callback's issuer, and to keep what SDK 2's sign-in needs",
  level: 'error',
  messageIds: ['missing-issuer', 'untraced-issuer', ...Object.keys(PROVIDER_FAULTS)],
  check: (facts) => [
    ...redemptionsOf(facts).map((redemption) => reportOn(facts, redemption)),
    ...oauthProvidersOf(facts).flatMap(({ losesDiscoveryState, needsScopeAll }) => [
      ...providerFault('lost-discovery-state', losesDiscoveryState),
      ...providerFault('scope-all', needsScopeAll),
    ]),
  ],
};

function reportOn(facts: Facts, redemption: Redemption): Report<Redemption> {
  const { site, takes, reads } = redemption;
  if (reads) return { node: site, messageId: 'missing-issuer', message: NO_ISSUER, subject: redemption };
  const how = `Read \`iss\` where the callback's \`code\` is read, and pass it ${takes === 'code' ? 'as the second argument' : 'as the option `iss`'}.`;
  const report = {
    node: site,
    messageId: 'untraced-issuer',
    message: `${NO_ISSUER} The code cannot be traced to a callback.`,
  };
  if (!isOnSdk1(facts, site.file)) return { ...report, remedy: how, blocks: [] };
  const types = site.file.isTypeScript ? ', though its types need a `// @ts-ignore` until you migrate' : '';
  return { ...report, remedy: `${how} SDK 1 ignores it${types}.`, pinsPackage: true };
}

function providerFault(messageId: keyof typeof PROVIDER_FAULTS, node: Node | undefined): Report<Redemption>[] {
  return node ? [{ node, messageId, ...PROVIDER_FAULTS[messageId], pinsPackage: true }] : [];
}
