// SDK 2's OAuth router promises an `iss` parameter on the redirect back, and clients refuse a redirect that lacks it.
// The router can add it only to redirects of its own, and most providers leave that one to another server or page.
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { styleOf } from '../edit/style.js';
import type { Migration } from '../migration.js';

const FIELD = 'authorizationResponseIssParameterSupported';

export function keepOAuthMetadata({ facts, edit, notes }: Migration): void {
  const makers = new Set<Node>();
  for (const { site } of facts.sdkCalls(/^(mcpAuthRouter|createOAuthMetadata)$/)) {
    const [options] = site.arguments;
    if (!options || !isOnSdk1(facts, site.file) || facts.isTest(site.file)) continue;
    const flow = facts.flowOf(site.file);
    const providers = flow.read(facts.valuesOf(options), 'provider');
    // The SDK's own proxy promises nothing.
    const own = providers.filter((each) => !flow.sdkValuesAmong([each]).length);
    for (const each of own) if (each.kind === 'object') makers.add(each.class?.node.body ?? each.node);
    if (!providers.length || own.some(({ kind }) => kind === 'unknown' || kind === 'external')) {
      notes.push({
        node: site,
        message: `Unless this provider redirects back to the client itself, set its ${FIELD} to false.`,
      });
    }
  }
  for (const maker of makers) {
    if (maker.type === 'ObjectExpression') edit.addItem(maker, `${FIELD}: false`);
    const first = maker.type === 'ClassBody' ? maker.body[0] : undefined;
    if (first) edit.insertBefore(first, `${FIELD} = false${styleOf(maker.file).semicolon}`);
  }
}
