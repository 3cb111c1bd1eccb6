// Why a package stays on SDK 1, and what to do about it.
import type { Sdk1Tie } from '../../analysis/sdk/ties.js';
import { excerptOf } from '../../analysis/syntax/tree.js';
import type { Report } from '../rule.js';
import { LIBRARY_WORDING } from './library-ties.js';

export type TieWording<Kind extends string> = Record<
  Kind,
  (tie: Sdk1Tie) => Pick<Report, 'message' | 'remedy' | 'assumption'>
>;

const REPLACEMENTS: [RegExp, string][] = [
  [/^WebSocketClientTransport$/, 'Connect with StreamableHTTPClientTransport, or with a Transport of your own.'],
  [/^toJsonSchemaCompat$/, "Call zod's own `z.toJSONSchema`, or `zodToJsonSchema` for zod 3."],
  [/^safeParse(Async)?$/, "Call the schema's own `safeParse`."],
];

const WORDING: TieWording<Sdk1Tie['kind']> = {
  ...LIBRARY_WORDING,
  unreadable: ({ node: { file } }) => {
    const { offset, message } = file.problem!;
    return {
      message: `This file names SDK 1 and cannot be read (line ${file.positionOf(offset).line}: ${message}).`,
      remedy: 'Repair the file, or delete it if nothing uses it.',
    };
  },
  component: () => ({
    message: 'A script in this file imports SDK 1, and only JavaScript and TypeScript files can be migrated.',
    remedy: 'Move the code that uses the SDK into a .ts or .js file, and import that here.',
  }),
  'url-specifier': ({ name }) => ({
    message: `\`${name}\` loads SDK 1 by an \`npm:\` specifier or a URL, which the migration does not rewrite.`,
    remedy: 'Declare @modelcontextprotocol/sdk in package.json, and import it by that name.',
  }),
  'aliased-sdk': ({ name }) => ({
    message: `\`${name}\` is an \`npm:\` alias of SDK 1, which the migration does not follow.`,
    remedy: 'Declare and import @modelcontextprotocol/sdk by its own name.',
  }),
  'forked-sdk': ({ name }) => ({
    message: `package.json takes SDK 1 from \`${name}\`, and SDK 2 would lack whatever that copy changes.`,
    remedy: 'Depend on the published @modelcontextprotocol/sdk, once you can do without those changes.',
  }),
  'computed-load': () => ({
    message: 'This loads SDK 1 by a name that is put together at run time.',
    remedy: 'Write the name of the module out in the call.',
  }),
  'bundler-setting': () => ({
    message: 'This tells a bundler how to treat SDK 1, and SDK 2 would be bundled otherwise.',
    remedy:
      'Have it cover @modelcontextprotocol/server, @modelcontextprotocol/client and @modelcontextprotocol/core too.',
  }),
  'shared-by-own-transports': () => ({
    message: 'Each new connection gets this same server, and SDK 2 refuses a second transport while it has one.',
    remedy: 'Build the server in a function, and call that for each transport.',
  }),
  'close-without-onclose': () => ({
    message:
      'This transport never calls `onclose`, so SDK 2 would refuse to connect the server again once it is closed.',
    remedy: "Call `this.onclose?.()` in the transport's `close`.",
  }),
  'main-module': () => ({
    message: 'SDK 1 ships no main module, so it cannot be told what this import stands for.',
    remedy: 'Import each name from its own module, such as @modelcontextprotocol/sdk/types.js.',
  }),
  'whole-module': ({ name }) => ({
    message: `\`${name}\` is used as a whole here, and SDK 2 has renamed, moved or dropped its exports.`,
    remedy: 'Import the names that you use, one by one.',
  }),
  'removed-export': ({ name = '' }) => ({
    message: `SDK 2 has no ${name}.`,
    remedy:
      REPLACEMENTS.find(([pattern]) => pattern.test(name))?.[1] ??
      'Do without it, or write a helper of your own in its place.',
  }),
  'patched-sdk': ({ name }) => ({
    message: `The installed SDK 1 is patched by ${name}, and SDK 2 would run without that change.`,
    remedy: 'Check whether SDK 2 still needs the change. Make it in your own code, or drop it, and remove the patch.',
  }),
  'old-registration': () => ({
    message:
      'This depends on the arguments of `tool()`, `prompt()` or `resource()` in SDK 1, on a server that is made elsewhere.',
    remedy: 'Call `registerTool`, `registerPrompt` or `registerResource` directly. SDK 1 has them too.',
  }),
  'replaced-handler': () => ({
    message: 'This works on the fields of a registered tool or prompt, and SDK 2 would go on calling the original.',
    remedy: 'Use its `update({ callback })`, or wrap the handler where it is registered.',
  }),
  'computed-set-handler': () => ({
    message: 'This may intercept a method that takes a schema in SDK 1, and the name of a method in SDK 2.',
    remedy: 'Assign the patch to `server.setRequestHandler` by name, or wrap each handler where it is registered.',
  }),
  'private-method': () => ({
    message: 'This uses a private method of the server, whose arguments are different in SDK 2.',
    remedy: 'Patch or call the public method, such as `registerTool`.',
  }),
  'protocol-subclass': () => ({
    message: "SDK 2's `Protocol` has other type parameters and abstract methods.",
    remedy: 'Extend `Server` or `Client`, or use `fallbackRequestHandler`.',
  }),
  'shadowed-fallback': () => ({
    message:
      "SDK 2's McpServer answers for every capability that it declares, so this fallback would lose those requests.",
    remedy: 'Use the low-level `Server`, which answers only what you register.',
  }),
  'patched-request': () => ({
    message: 'This replaces `request()`, which has other arguments in SDK 2 and misses some requests there.',
    remedy: "Change the request where it is made, or wrap the transport's `send`.",
  }),
  'request-info': () => ({
    message: 'This transport hands on `requestInfo`, which SDK 2 ignores.',
    remedy: 'Pass a web `Request` as `request` beside it.',
  }),
  'oauth-error-class': ({ name }) => ({
    message: `SDK 2's client throws one OAuthError class with a code, so this use of ${name} would stop working.`,
    remedy: 'Go by its code, read as `error.errorCode ?? error.code`, which suits both SDKs.',
  }),
  'zod-4-inside-zod-3': () => ({
    message: 'This schema is made with the `zod/v4` of zod 3, which SDK 2 cannot describe.',
    remedy: 'Import `zod/v3` wherever the project imports `zod`. The next run then raises zod to 4.2.',
  }),
  'sdk-schema-in-zod-3': () => ({
    message: "This combines zod 3 with one of the SDK's schemas, which are zod 4's in SDK 2.",
    remedy: 'Write out the fields that you need in your own schema.',
  }),
  'shared-with-package': ({ node, name }) => ({
    message: `\`${excerptOf(node)}\` shares SDK objects with ${name}, which stays on SDK 1.`,
    remedy: `Deal with what keeps ${name} on SDK 1. Both then move together.`,
  }),
};

export function reportTie(tie: Sdk1Tie): Report {
  return { node: tie.node, ...WORDING[tie.kind](tie), pinsPackage: true };
}
