// What a project's OAuth client providers do that SDK 2's sign-in treats otherwise.
import { derive, type Facts } from '../flow/facts.js';
import { nodesReachedFrom } from '../flow/reach.js';
import type { Value } from '../flow/values.js';
import { isOnSdk1 } from '../sdk/sides.js';
import type { FunctionNode, Node } from '../syntax/nodes.js';
import { isClass, stringOf } from '../syntax/tree.js';

export interface OAuthProvider {
  /** The class or the object literal. */
  site: Node;
  keepsDiscoveryState: boolean;
  /** A `saveDiscoveryState` whose state may be gone when the callback comes. */
  losesDiscoveryState: Node | undefined;
  /** An `invalidateCredentials` that does for 'all' what it does not do for 'client' and 'tokens'. */
  needsScopeAll: Node | undefined;
}

const TRANSPORT = /^(StreamableHTTP|SSE)ClientTransport$/;

/** The calls on SDK 1 that hand the SDK a provider, each with what that may be. */
export const providerUsesOf = derive((facts): { site: Node; providers: readonly Value[] }[] => {
  const transports = facts.sdkCalls(TRANSPORT).map(({ site }) => {
    const options = site.arguments.slice(1, 2).flatMap((node) => facts.valuesOf(node));
    const literals = options.filter(({ kind }) => kind === 'object');
    return { site, providers: facts.flowOf(site.file).read(literals, 'authProvider') };
  });
  const direct = facts.sdkCalls(/^(auth|withOAuth|fetchToken)$/).map(({ site }) => {
    return { site, providers: site.arguments.slice(0, 1).flatMap((node) => facts.valuesOf(node)) };
  });
  return [...transports, ...direct].filter(({ site, providers }) => {
    return providers.some(({ kind }) => kind !== 'data') && !facts.isTest(site.file) && isOnSdk1(facts, site.file);
  });
});

/** Those of the project's own that send a user to sign in. */
export const oauthProvidersOf = derive((facts): OAuthProvider[] => {
  const bySite = new Map<Node, Value>();
  for (const value of providerUsesOf(facts).flatMap(({ providers }) => providers)) {
    if (value.kind === 'object') bySite.set(value.class?.node ?? value.node, value);
  }
  return [...bySite]
    .filter(([site]) => isClass(site) || site.type === 'ObjectExpression')
    .filter(([, value]) => methodsOf(facts, value, 'saveCodeVerifier').length)
    .map(([site, value]) => describe(facts, site, value));
});

function describe(facts: Facts, site: Node, provider: Value): OAuthProvider {
  const method = (name: string): FunctionNode | undefined => methodsOf(facts, provider, name)[0];
  const nodesRunBy = (name: string): Node[] => nodesReachedFrom(facts, methodsOf(facts, provider, name));
  const callsOut = (name: string): boolean => {
    const run = new Set(nodesRunBy(name));
    return facts.flow.libraryCalls.some(({ site: call, callee }) => {
      return run.has(call) && !/^(console\.|\w*Error$)/.test(callee.path);
    });
  };

  const saver = method('saveDiscoveryState');
  const isKept = method('discoveryState') && (callsOut('saveDiscoveryState') || !callsOut('saveCodeVerifier'));
  const scopes = new Set(nodesRunBy('invalidateCredentials').map((node) => stringOf(node)));
  const knowsParts = scopes.has('tokens') && (scopes.has('client') || !method('saveClientInformation'));
  return {
    site,
    keepsDiscoveryState: saver !== undefined,
    losesDiscoveryState: isKept ? undefined : saver,
    needsScopeAll: scopes.has('all') && !knowsParts ? method('invalidateCredentials') : undefined,
  };
}

function methodsOf(facts: Facts, provider: Value, name: string): FunctionNode[] {
  return facts.flow.read([provider], name).flatMap((value) => (value.kind === 'function' ? value.node : []));
}
