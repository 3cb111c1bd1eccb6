// Where a client on SDK 1 meets a change in SDK 2 that the runtime does not undo.
import { everyClientOf } from '../client/clients.js';
import { literalProperties } from '../client/messages.js';
import { oauthProvidersOf, providerUsesOf } from '../client/oauth-providers.js';
import { derive, type Facts } from '../flow/facts.js';
import { predates } from '../sdk/releases.js';
import { isOnSdk1 } from '../sdk/sides.js';
import type { Node } from '../syntax/nodes.js';
import { keyOf, textOf } from '../syntax/tree.js';
import { requestsBehind, requestsOf } from './caught.js';

export interface ClientChange {
  node: Node;
  kind:
    | 'oauth'
    | 'no-discovery-state'
    | 'no-expected-issuer'
    | 'authorization-header'
    | 'zod-error'
    | 'constructor-name'
    | 'foreign-client'
    | 'redirects';
}

export const clientChangesOf = derive((facts): ClientChange[] => {
  const signIns = providerUsesOf(facts).map(({ site }) => site);
  const stateless = oauthProvidersOf(facts).filter(({ keepsDiscoveryState }) => !keepsDiscoveryState);
  const places: [ClientChange['kind'], Node[]][] = [
    ['oauth', signIns.slice(0, 1)],
    ['no-discovery-state', stateless.map(({ site }) => site)],
    ['no-expected-issuer', providersWithoutIssuer(facts)],
    ['authorization-header', signIns.filter((site) => maySetAuthorization(facts, site)).slice(0, 1)],
    ['redirects', transportsThatFollowedRedirects(facts).slice(0, 1)],
    ['zod-error', zodErrorTests(facts)],
    ['constructor-name', constructorNameReads(facts)],
    ['foreign-client', requestsOfForeignClients(facts).slice(0, 1)],
  ];
  return places.flatMap(([kind, nodes]) =>
    nodes.filter(({ file }) => !facts.isTest(file) && isOnSdk1(facts, file)).map((node) => ({ node, kind })),
  );
});

function providersWithoutIssuer(facts: Facts): Node[] {
  return facts
    .sdkCalls(/^(ClientCredentials|(Static)?PrivateKeyJwt)Provider$/)
    .map(({ site }) => site)
    .filter((site) => !site.arguments.some((options) => literalProperties(facts, options, 'expectedIssuer').length));
}

/** Headers that are written out in full and name no Authorization are the only ones ruled out. */
function maySetAuthorization(facts: Facts, site: Node): boolean {
  const options = site.type === 'NewExpression' ? site.arguments.slice(1, 2) : [];
  return options
    .flatMap((node) => literalProperties(facts, node, 'requestInit'))
    .flatMap(({ value }) => literalProperties(facts, value, 'headers'))
    .some(({ value }) => value.type !== 'ObjectExpression' || /authorization|\.\.\.|\[/i.test(textOf(value)));
}

function transportsThatFollowedRedirects(facts: Facts): Node[] {
  const { project } = facts;
  return facts
    .sdkCalls(/^(StreamableHTTP|SSE)ClientTransport$/)
    .map(({ site }) => site)
    .filter(({ file }) => !facts.isTest(file) && predates(project, project.packageOf(file), 'sameOriginRedirects'));
}

/** In a library that makes no client, and so has none to wrap. */
function requestsOfForeignClients(facts: Facts): Node[] {
  const requests = everyClientOf(facts).length ? [] : [...requestsOf(facts)];
  return requests.flatMap(([site, path]) => (path.startsWith('Client') && !facts.isTest(site.file) ? site : []));
}

function zodErrorTests(facts: Facts): Node[] {
  return facts.files
    .filter(({ text }) => text.includes('ZodError'))
    .flatMap((file) => file.nodesOf('BinaryExpression'))
    .filter(({ operator, right }) => operator === 'instanceof' && textOf(right).endsWith('ZodError'))
    .filter(({ left }) => requestsBehind(facts, left).some((path) => path.startsWith('Client')));
}

function constructorNameReads(facts: Facts): Node[] {
  return facts.files
    .filter(({ text }) => /['"`](Mcp|StreamableHTTP)Error['"`]/.test(text))
    .flatMap((file) => file.nodesOf('MemberExpression'))
    .filter((node) => keyOf(node) === 'name' && /\.constructor$/.test(textOf(node.object)));
}
