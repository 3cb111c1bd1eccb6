// Where the runtime has to give errors the classes and numbers that they had in SDK 1.
import { CLIENT } from '../catalog/sdk-exports.js';
import { type Client, everyClientOf, isWrappedIn } from '../client/clients.js';
import { derive, type Facts } from '../flow/facts.js';
import { isExternal, RUNTIME, SDK } from '../flow/values.js';
import { isOnSdk1 } from '../sdk/sides.js';
import { type Server, serversBehindCall } from '../server/servers.js';
import type { Member, Node } from '../syntax/nodes.js';
import type { SourceFile } from '../syntax/source-file.js';
import { keyOf, numberOf } from '../syntax/tree.js';
import { requestsBehind, requestsOf } from './caught.js';
import { checkOf, errorOf, isSent } from './checks.js';
import { INVALID_PARAMS } from './meanings.js';

const LOCAL_CODE = /^ErrorCode\.(RequestTimeout|ConnectionClosed)$/;
const SDK_1_TEXT = /MCP error|['"`]McpError['"`]|Streamable HTTP error|StreamableHTTPError/;

/** Each `ErrorCode.RequestTimeout` and `ErrorCode.ConnectionClosed`. */
export const localCodeUsesOf = derive((facts): Member[] =>
  facts.files
    .filter(({ text }) => /RequestTimeout|ConnectionClosed/.test(text))
    .flatMap((file) => file.nodesOf('MemberExpression'))
    .filter((node) => {
      return facts.valuesOf(node).some((value) => [SDK, RUNTIME].some((from) => isExternal(value, from, LOCAL_CODE)));
    }),
);

export function needsSdk1Behaviour(facts: Facts, site: Client['site']): boolean {
  if (!isOnSdk1(facts, site.file) || site.file.text.includes(CLIENT)) return false;
  return !isWrappedIn(facts, site, 'withSdk1Behaviour') && !isWrappedIn(facts, site, 'withSdk1Results');
}

/** Whether a client of the project fails as in SDK 1, once it is migrated. */
export const hasSdk1Clients = derive((facts): boolean =>
  everyClientOf(facts).some(({ site }) => {
    return needsSdk1Behaviour(facts, site) || isWrappedIn(facts, site, 'withSdk1Behaviour');
  }),
);

/** Whether a client or a server does. */
export const restoresErrors = derive((facts): boolean => {
  const calls = facts.libraryCalls(RUNTIME, /^withSdk1(Behaviour|Errors)$/);
  const hasCall = calls.some(({ site }) => !facts.isTest(site.file));
  return hasCall || hasSdk1Clients(facts) || serversReadForErrors(facts).length > 0;
});

/** The servers on SDK 1 that send requests to the client, in a project that looks at how requests fail. */
export const serversReadForErrors = derive((facts): Server[] => {
  const requests = requestSitesIn(facts, (file) => !facts.isTest(file) && isOnSdk1(facts, file));
  const servers = requests.flatMap(([site, path]) => {
    return site.type === 'CallExpression' && !path.startsWith('Client') ? serversBehindCall(facts, site) : [];
  });
  const isRead = servers.length > 0 && facts.files.some((file) => !facts.isTest(file) && readsErrors(facts, file));
  return isRead ? [...new Set(servers)] : [];
});

/** The clients that tests make on SDK 1 and use in a file that looks at how requests fail. */
export const testClientsReadForErrors = derive((facts): Client['site'][] => {
  const requests = requestSitesIn(facts, (file) => facts.isTest(file) && isOnSdk1(facts, file));
  const readers = [...new Set(requests.map(([{ file }]) => file))].filter((file) => assertsOnErrors(facts, file));
  const sites = requests.flatMap(([site]) => {
    if (site.type !== 'CallExpression' || !readers.includes(site.file)) return [];
    return facts.sdkValuesOf(site.callee, /^Client\(\)\./).flatMap((method) => method.site ?? []);
  });
  return [...new Set(sites)].flatMap((site) => {
    return site.type === 'NewExpression' && facts.isTest(site.file) && needsSdk1Behaviour(facts, site) ? site : [];
  });
});

/** The Streamable HTTP transports that the project drives itself, so that no client sees their errors first. */
export const bareHttpTransportsOf = derive((facts): Node[] => {
  const sites = facts
    .sdkCalls(/^StreamableHTTPClientTransport\(\)\.(start|send)$/)
    .flatMap(({ site, callee }) => (!facts.isTest(site.file) && callee.site) || []);
  return [...new Set(sites)].filter((site) => site.type === 'NewExpression' && isOnSdk1(facts, site.file));
});

/** Whether the project reads resources and knows a missing one by -32602 alone, as SDK 1's `McpServer` sent it. */
export const expectsInvalidParams = derive((facts): boolean => {
  const files = facts.files.filter((file) => !facts.isTest(file));
  if (files.some(({ text }) => /32_?002\b/.test(text))) return false;
  const isInvalidParams = (node: Node): boolean =>
    numberOf(node) === INVALID_PARAMS || (node.type === 'MemberExpression' && keyOf(node) === 'InvalidParams');
  return files
    .filter(({ text }) => /32_?602\b|InvalidParams/.test(text))
    .flatMap(({ nodes }) => nodes.filter(isInvalidParams))
    .some((node) => requestsChecked(facts, node).some((path) => path.endsWith('readResource')));
});

function requestSitesIn(facts: Facts, isWanted: (file: SourceFile) => boolean): [Node, string][] {
  return [...requestsOf(facts)].filter(([{ file }]) => isWanted(file));
}

/** The requests whose failure is checked against this code. */
function requestsChecked(facts: Facts, code: Node): string[] {
  const check = checkOf(code);
  const error = check && errorOf(check);
  return error ? requestsBehind(facts, error) : [];
}

function readsErrors(facts: Facts, file: SourceFile): boolean {
  if (SDK_1_TEXT.test(file.text) || localCodesIn(facts, file).some((node) => !isSent(node))) return true;
  const reads = file.nodesOf('MemberExpression').filter((node) => keyOf(node) === 'code');
  const examined = [...reads.map(({ object }) => object), ...mcpErrorTestsIn(facts, file)];
  return examined.some((error) => requestsBehind(facts, error).length > 0);
}

function assertsOnErrors(facts: Facts, file: SourceFile): boolean {
  if (SDK_1_TEXT.test(file.text) || localCodeUsesOf(facts).some((node) => node.file === file)) return true;
  return localCodesIn(facts, file).some((node) => requestsChecked(facts, node).length > 0);
}

function localCodesIn(facts: Facts, file: SourceFile): Node[] {
  const numbers = file.nodesOf('UnaryExpression').filter((node) => [-32000, -32001].includes(numberOf(node) ?? 0));
  return [...numbers, ...localCodeUsesOf(facts).filter((node) => node.file === file)];
}

function mcpErrorTestsIn(facts: Facts, file: SourceFile): Node[] {
  return file.nodesOf('BinaryExpression').flatMap(({ operator, left, right }) => {
    return operator === 'instanceof' && facts.sdkValuesOf(right, /^McpError$/).length ? left : [];
  });
}
