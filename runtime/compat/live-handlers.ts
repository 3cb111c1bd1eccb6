// SDK 1 read a tool's `handler` and a prompt's `callback` at each call. SDK 2 goes on calling what was registered.
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { McpServer, ServerContext, StandardSchemaV1 } from '@modelcontextprotocol/server';
import { withFlatContext } from './flat-context.js';
import type { Loose } from './loose-result.js';
import { forEachPrompt, forEachTool } from './registered.js';

type Callback = (...args: unknown[]) => unknown;

interface Tool {
  inputSchema?: object;
  handler: Callback;
  callback?: Callback;
}

interface Prompt {
  argsSchema?: StandardSchemaV1;
  handler: Callback;
  callback?: Callback;
  update(updates: { callback?: Callback }): void;
}

/**
 * Makes the server run whatever these fields hold now, so that code which replaces one takes effect.
 * Before SDK 1.24 a tool's field was `callback`.
 */
export function withLiveHandlers<Server extends McpServer>(
  server: Server,
  toolField: 'handler' | 'callback' = 'handler',
): Server {
  forEachTool(server, (tool: Tool) => {
    if (toolField === 'callback') aliasHandler(tool);
    keep(tool, 'executor', function (this: Tool, args: unknown, ctx: ServerContext) {
      return run(this.handler, this.inputSchema ? [args, ctx] : [ctx]);
    });
  });
  forEachPrompt(server, followCallback);
  return server;
}

function aliasHandler(tool: Tool): void {
  tool.handler = tool.callback ?? tool.handler;
  Object.defineProperty(tool, 'callback', {
    configurable: true,
    enumerable: true,
    get: () => tool.handler,
    set: (callback: Callback) => (tool.handler = callback),
  });
}

function followCallback(prompt: Prompt, name: string, callback: Callback): void {
  const { update } = prompt;
  prompt.callback = callback;
  prompt.update = (updates) => {
    if (updates.callback) prompt.callback = updates.callback;
    update(updates);
  };
  keep(prompt, 'handler', async function (this: Required<Prompt>, args: unknown, ctx: ServerContext) {
    if (!this.argsSchema) return run(this.callback, [ctx]);
    const parsed = await this.argsSchema['~standard'].validate(args ?? {});
    if (!parsed.issues) return run(this.callback, [parsed.value, ctx]);
    const problems = parsed.issues.map(({ message }) => message).join(', ');
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Invalid arguments for prompt ${name}: ${problems}`);
  });
}

/** `update()` would put the SDK's own function back. */
function keep(entry: object, field: string, value: unknown): void {
  Object.defineProperty(entry, field, { configurable: true, enumerable: true, get: () => value, set: () => undefined });
}

function run(callback: Callback, args: unknown[]): unknown {
  return (withFlatContext(callback) as Callback)(...args);
}

/** Only a type: these fields as SDK 1 had them, unchecked. */
export function withOldFields(entry: object | undefined): Record<'handler' | 'callback', Loose> {
  return entry as Loose;
}
