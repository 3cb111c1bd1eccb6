// Why a framework that the migration can move keeps its package on SDK 1, and what to do about it.
import { WORKER_HANDLER } from '../../analysis/catalog/hosts.js';
import type { FrameworkTieKind } from '../../analysis/sdk/frameworks/migrated.js';
import { reportOf } from '../http/faults.js';
import type { TieWording } from '../sdk/ties.js';
import { code } from '../trail.js';

const KEEP_ELSEWHERE =
  'Keep such data in a Durable Object, D1 or KV of its own, keyed by the user or by a handle that a tool returns.';

export const FRAMEWORK_WORDING: TieWording<FrameworkTieKind> = {
  'framework-export': ({ node, name }) => ({
    message: `${code(node)} uses a part of \`${name}\` that is tied to SDK 1, and that the migration cannot replace.`,
    remedy: 'Import by name only what docs/frameworks.md lists for it, and write the rest in the project.',
  }),
  'framework-option': ({ node }) => ({
    message: `${code(node)} may set an option that works otherwise, or not at all, on SDK 2.`,
    remedy: 'Write the options out in the call, and remove this one or do its work in the route.',
  }),
  'unread-config': () => ({
    message: 'This config decides the path and the transports that the route serves, and it cannot be read.',
    remedy: 'Write it out as the third argument, with `basePath` or `streamableHttpEndpoint` as a plain string.',
  }),
  'framework-sse': ({ name }) => ({
    message: 'This can serve HTTP+SSE, which the framework no longer has on SDK 2.',
    remedy: `${name}, once those clients use Streamable HTTP.`,
  }),
  'route-events': () => ({
    message: 'mcp-handler 2 sends `onEvent` other events, with no session and no result, and one for each round.',
    remedy: 'Remove the listener, migrate, and write it again for the new events.',
  }),
  'unseen-server': () => ({
    message: 'The server that this serves cannot be seen.',
    remedy: 'Build it with `new McpServer` in this project.',
  }),
  rebuilding: ({ fault }) => {
    const { message, remedy, assumption } = reportOf(fault!, false);
    return { message, remedy: remedy!, ...(assumption && { assumption }) };
  },
  'needs-lasting-server': ({ node }) => ({
    message: `${code(node)} needs the server that met the client's initialize, and on SDK 2 each request gets a new one.`,
    remedy: 'Take this as an argument of the tool, since older clients could no longer be asked.',
  }),
  'session-use': ({ node }) => ({
    message: `${code(node)} depends on a session, and on SDK 2 this route has none.`,
    remedy: 'Check every request alike, and key what you keep by the user or by a handle that a tool returns.',
  }),
  'hono-request': ({ node }) => ({
    message: `${code(node)} is not seen to take its requests through \`handleRequest\`, as the SDK's transport does.`,
    remedy: 'Call `transport.handleRequest(c)` in the route, for every method.',
  }),
  'shared-worker-server': ({ node }) => ({
    message: `${code(node)} may serve more than one request, and on SDK 2 each request needs a server of its own.`,
    remedy: 'Build it in a function, and in `fetch` return `createMcpHandler(createServer())(request, env, ctx)`.',
  }),
  'agent-state': ({ node }) => ({
    message: `${code(node)} belongs to the Durable Object of a session, and 2026-07-28 has no sessions.`,
    remedy: KEEP_ELSEWHERE,
  }),
  'agent-hook': ({ node }) => ({
    message: `${code(node)} takes part in the life of the session's Durable Object, which would no longer be made.`,
    remedy: `Do this work in \`init\` or in the Worker's \`fetch\`. ${KEEP_ELSEWHERE}`,
  }),
  'agent-route': () => ({
    message: 'This serves a pattern of paths, or an agent that extends `McpAgent` through another class.',
    remedy: "Pass one plain path, such as '/mcp', and extend `McpAgent` directly.",
  }),
  'durable-object': ({ node }) => ({
    message: `${code(node)} may reach the Durable Object of an \`McpAgent\`, which would no longer be made.`,
    remedy:
      "Build the server in a function, and serve it with `createMcpHandler(createServer())` in the Worker's `fetch`.",
  }),
  'rest-of-agents': () => ({
    message: 'Moving to SDK 2 takes a newer `agents`, which may change how this part of it works.',
    remedy: `Install \`agents@${WORKER_HANDLER.range}\` first, which still serves SDK 1, and check this code on it.`,
  }),
  'agents-with-zod-3': () => ({
    message: 'The releases of `agents` that serve SDK 2 need zod 4.',
    remedy: 'Raise zod to ^4.2.0. Importing `zod/v3` keeps your schemas as they are.',
  }),
  'unknown-exact-sdk': () => ({
    message: '`agents` takes SDK 2 at one exact version, which is not known for this release.',
    remedy: 'Install the dependencies, so that it can be read there.',
  }),
  'needs-newer-sdk': ({ node, name }) => ({
    message: `${code(node)} needs helpers that are built on SDK 2.6, and \`agents\` allows only ${name}.`,
    remedy: "Take it out and migrate. Then write it with SDK 2's own API, such as `inputRequired` and `ctx.mcpReq`.",
  }),
};
