// What SDK 2 does otherwise, and no edit restores. Each is said once, and only where the project is concerned.
import { SDK_1 } from '../../analysis/catalog/sdk-exports.js';
import type { FIRST_RELEASE_WITH } from '../../analysis/catalog/sdk-releases.js';
import { wordedErrorClassesOf } from '../../analysis/error-codes/messages.js';
import { ownResourceCodesOf } from '../../analysis/error-codes/own-codes.js';
import type { Facts } from '../../analysis/flow/facts.js';
import type { Package } from '../../analysis/project/project.js';
import { mayLintForDeprecation } from '../../analysis/sdk/deprecation-lint.js';
import { sdkObjectInApiOf } from '../../analysis/sdk/published-api.js';
import { predates } from '../../analysis/sdk/releases.js';
import { expectsToolErrorResults } from '../../analysis/sdk/tool-errors.js';
import { zodEntryAt, zodMajorAt } from '../../analysis/sdk/zod.js';
import type { Invocation, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { keyOf, propertyOf } from '../../analysis/syntax/tree.js';

type Release = keyof typeof FIRST_RELEASE_WITH;

interface LastingChange {
  /** The places that it concerns. */
  find(facts: Facts): Node[];
  /** It is a change only for a release of SDK 1 before this one, or only for one from this on. */
  before?: Release;
  from?: Release;
  message: string;
}

const calls =
  (path: RegExp, test: (facts: Facts, site: Invocation) => unknown = () => true): LastingChange['find'] =>
  (facts) =>
    facts.sdkCalls(path).flatMap(({ site }) => (test(facts, site) ? site : []));

const properties =
  (name: RegExp, test: (facts: Facts, property: NodeOf<'Property'>) => unknown): LastingChange['find'] =>
  (facts) =>
    facts.files
      .filter(({ text }) => name.test(text))
      .flatMap((file) => file.nodesOf('Property'))
      .filter((each) => name.test(keyOf(each) ?? '') && test(facts, each));

function hasOption(facts: Facts, site: Invocation, name: string): boolean {
  const given = site.arguments.flatMap((each) => facts.valuesOf(each)).filter(({ kind }) => kind === 'object');
  return facts.flow.read(given, name).length > 0;
}

const TOOL = /^McpServer\(\)\.(tool|registerTool)$/;
/** The SDK makes them too: for bad arguments, an unknown name, and a request to the client that fails. */
const MAKES_MCP_ERRORS =
  /^(McpError|McpServer\(\)\.(tool|prompt|resource|register\w+)|Server\(\)\.(elicitInput|createMessage|listRoots|request|ping)|Context\.sendRequest)$/;
const DEPRECATED_METHOD =
  /^(Mcp)?Server\(\)\.(sendLoggingMessage|createMessage|listRoots|getClientCapabilities|getClientVersion)$/;
const HTTP_TRANSPORT = /StreamableHTTPServerTransport$/;

const CHANGES: LastingChange[] = [
  {
    find: calls(TOOL, (facts, { file }) => !expectsToolErrorResults(facts, facts.project.packageOf(file))),
    from: 'unknownToolAsResult',
    message: 'SDK 2 answers a call of an unknown or disabled tool with error -32602, not with an `isError` result.',
  },
  {
    find: calls(TOOL),
    before: 'unknownToolAsResult',
    message: "SDK 2 answers a tool's invalid arguments with an `isError` result, not with error -32602.",
  },
  {
    find: calls(TOOL, (facts, site) =>
      site.arguments.slice(1, -1).some((each) => zodEntryAt(facts, each) && zodMajorAt(facts, each) === 4),
    ),
    message: 'SDK 2 lists zod 4 schemas as JSON Schema 2020-12, not draft-07. A snapshot of `tools/list` will differ.',
  },
  {
    find: calls(MAKES_MCP_ERRORS, (facts, { callee }) => !wordedErrorClassesOf(facts).includes(callee)),
    message:
      'SDK 2 drops the "MCP error <code>: " prefix from messages, also in results, and words that of a wrong argument differently. The codes are the same.',
  },
  {
    find: calls(/^McpError$/, (facts, site) => {
      const [code] = site.arguments;
      // An application's own -32002 has a note of its own, at each place.
      return code && facts.constantsOf(code).includes(-32002) && !ownResourceCodesOf(facts).includes(site);
    }),
    message: 'SDK 2 sends error -32002 as -32602, which 2026-07-28 uses for a resource that is not found.',
  },
  {
    find: calls(DEPRECATED_METHOD, (facts, { file }) => mayLintForDeprecation(facts, file)),
    message:
      'SDK 2 marks logging, sampling, roots and some other methods as deprecated. A lint rule against deprecated APIs reports their uses.',
  },
  {
    find: calls(/^createMcpExpressApp$/),
    message:
      'On localhost, createMcpExpressApp now refuses browsers from other origins. List any that you serve in `allowedOrigins`.',
  },
  {
    find: calls(/^Stdio(Server|Client)Transport$/),
    before: 'stdioSizeCap',
    message: 'SDK 2 closes a stdio connection on receiving a message over 10 MB. `maxBufferSize` raises that.',
  },
  {
    find: calls(HTTP_TRANSPORT),
    before: 'httpSizeCaps',
    message:
      'SDK 2 refuses a batch of over 100 messages, and a body of over 4 MB that it reads itself. `maxRequestBodySize` raises that.',
  },
  {
    find: calls(HTTP_TRANSPORT),
    before: 'strictContentType',
    message: 'SDK 2 answers 415 unless the media type of a POST is exactly `application/json`.',
  },
  {
    find: calls(HTTP_TRANSPORT, (facts, site) => hasOption(facts, site, 'eventStore')),
    message: 'SDK 2 also stores the events of a request whose stream is closed, so the event store may hold more.',
  },
  {
    find: (facts) =>
      facts.flow.nodesOf('MemberExpression').filter((each) => {
        return keyOf(each) === 'signal' && facts.sdkValuesOf(each.object, /^Context$/).length > 0;
      }),
    before: 'abortOnClose',
    message: "SDK 2 aborts a handler's signal when the connection closes.",
  },
  {
    find: calls(/^(McpServer|Server)$/),
    before: 'checkedToolResults',
    message: 'SDK 2 checks each tool result: one that is not valid is error -32602, and unknown content fields go.',
  },
  {
    find: calls(/^McpServer$/, (facts, site) => hasOption(facts, site, 'capabilities')),
    before: 'eagerHandlers',
    message: 'For a declared capability with nothing registered, SDK 2 answers with an empty list, not error -32601.',
  },
  {
    find: properties(/\bstructuredContent\b/, (_facts, { parent }) => {
      const isWrittenOut =
        parent.type === 'ObjectExpression' && parent.properties.every(({ type }) => type === 'Property');
      return isWrittenOut && !propertyOf(parent, 'content');
    }),
    message:
      'SDK 2 may add `content` to a result that has only `structuredContent`, and checks it by the output schema.',
  },
  {
    find: calls(/^McpServer\(\)\.(resource|registerResource)$/, (facts, site) =>
      ['cacheHint', 'scopeChallenge'].some((name) => hasOption(facts, site, name)),
    ),
    message: "SDK 2 takes `cacheHint` and `scopeChallenge` in a resource's metadata as its own options. Rename yours.",
  },
  {
    find: calls(/^RegisteredResource\(\)\.disable$/, (facts) => facts.sdkCalls(/^ResourceTemplate$/).length),
    message: 'SDK 2 refuses to read from a disabled resource template. SDK 1 read from it all the same.',
  },
  {
    find: properties(/\b(inputResponses|requestState)\b/, (facts, { value }) => zodEntryAt(facts, value)),
    message:
      "SDK 2 takes `inputResponses` and `requestState` out of a request's own params. Rename yours if it is one.",
  },
];

export function lastingChangesIn(facts: Facts, packages: Package[]): { node: Node; message: string }[] {
  const { project } = facts;
  const changes = CHANGES.flatMap(({ find, before, from, message }) => {
    const concerned = packages.filter(
      (pkg) => (!before || predates(project, pkg, before)) && !(from && predates(project, pkg, from)),
    );
    const isConcerned = ({ file }: Node): boolean => concerned.includes(project.packageOf(file)) && !facts.isTest(file);
    const node = concerned.length ? find(facts).find(isConcerned) : undefined;
    return node ? { node, message } : [];
  });
  const apis = packages.flatMap((pkg) => {
    const node = sdkObjectInApiOf(facts, pkg);
    const message = `${pkg.manifest.name} shares SDK objects with the code that imports it, and they no longer fit ${SDK_1}. If you publish it, this is a major release.`;
    return node ? { node, message } : [];
  });
  return [...changes, ...apis];
}
