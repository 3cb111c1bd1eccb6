// SDK 1's ways to register, for code that patches, overrides or forwards them and so depends on their arguments.
import { McpServer } from '@modelcontextprotocol/server';
import type * as sdk from '@modelcontextprotocol/server';
import { withFlatContext } from './flat-context.js';
import type { FlatContext, FlatHandler } from './flat-context.js';

type Shape = Record<string, sdk.StandardSchemaV1>;
type Schema = Shape | sdk.StandardSchemaV1 | undefined;
type Parsed<From> =
  From extends sdk.StandardSchemaV1<unknown, infer Output> ? Output : { [Key in keyof From]: Parsed<From[Key]> };
type Callback<From, Result> = From extends undefined
  ? (extra: FlatContext) => Result | Promise<Result>
  : (args: Parsed<From>, extra: FlatContext) => Result | Promise<Result>;
export type OldToolCallback<From = undefined> = Callback<From, sdk.CallToolResult>;
export type OldPromptCallback<From = undefined> = Callback<From, sdk.GetPromptResult>;
type Tool<From = undefined> = OldToolCallback<From>;
type Prompt<From = undefined> = OldPromptCallback<From>;
type Read = FlatHandler<sdk.ReadResourceCallback>;
type ReadTemplate = FlatHandler<sdk.ReadResourceTemplateCallback>;
type Hints = sdk.ToolAnnotations;
type Labels = { title?: string; description?: string; _meta?: Record<string, unknown> };

declare module '@modelcontextprotocol/server' {
  interface McpServer {
    tool(name: string, cb: Tool): sdk.RegisteredTool;
    tool(name: string, description: string, cb: Tool): sdk.RegisteredTool;
    tool<S extends Shape>(name: string, shapeOrHints: S | Hints, cb: Tool<S>): sdk.RegisteredTool;
    tool<S extends Shape>(name: string, description: string, shapeOrHints: S | Hints, cb: Tool<S>): sdk.RegisteredTool;
    tool<S extends Shape>(name: string, shape: S, hints: Hints, cb: Tool<S>): sdk.RegisteredTool;
    tool<S extends Shape>(name: string, description: string, shape: S, hints: Hints, cb: Tool<S>): sdk.RegisteredTool;
    prompt(name: string, cb: Prompt): sdk.RegisteredPrompt;
    prompt(name: string, description: string, cb: Prompt): sdk.RegisteredPrompt;
    prompt<S extends Shape>(name: string, shape: S, cb: Prompt<S>): sdk.RegisteredPrompt;
    prompt<S extends Shape>(name: string, description: string, shape: S, cb: Prompt<S>): sdk.RegisteredPrompt;
    resource(name: string, uri: string, cb: Read): sdk.RegisteredResource;
    resource(name: string, uri: string, metadata: sdk.ResourceMetadata, cb: Read): sdk.RegisteredResource;
    resource(name: string, template: sdk.ResourceTemplate, cb: ReadTemplate): sdk.RegisteredResourceTemplate;
    resource(
      name: string,
      template: sdk.ResourceTemplate,
      metadata: sdk.ResourceMetadata,
      cb: ReadTemplate,
    ): sdk.RegisteredResourceTemplate;
    registerTool<Output extends Schema, Input extends Schema = undefined>(
      name: string,
      config: Labels & { inputSchema?: Input; outputSchema?: Output; annotations?: Hints },
      cb: Tool<Input>,
    ): sdk.RegisteredTool;
    registerPrompt<S extends Schema = undefined>(
      name: string,
      config: Labels & { argsSchema?: S },
      cb: Prompt<S>,
    ): sdk.RegisteredPrompt;
    registerResource(name: string, uri: string, config: sdk.ResourceMetadata, cb: Read): sdk.RegisteredResource;
    registerResource(
      name: string,
      template: sdk.ResourceTemplate,
      config: sdk.ResourceMetadata,
      cb: ReadTemplate,
    ): sdk.RegisteredResourceTemplate;
  }
}

type Method = (this: McpServer, ...args: unknown[]) => unknown;
type Config = Record<string, unknown>;

/** By the major version of zod that made a schema. */
const adapters: Partial<Record<'zod3' | 'zod4', (source: never) => unknown>> = {};

/** Takes a server or the class. Loading this file gives the methods to every `McpServer` of the process. */
export function withOldMethods<Server>(server: Server, schemaAdapters: typeof adapters = {}): Server {
  Object.assign(adapters, schemaAdapters);
  return server;
}

// A test's mock of the class may have no prototype, or only the old methods.
const methods = (McpServer.prototype ?? {}) as unknown as Record<string, Method>;
for (const [oldName, newName] of [
  ['tool', 'registerTool'],
  ['prompt', 'registerPrompt'],
  ['resource', 'registerResource'],
] as const) {
  const sdk2Method = methods[newName];
  if (!sdk2Method) continue;
  const register: Method = function (...args) {
    const handler = withFlatContext(args.pop() as () => never);
    const config = adaptSchemas(args.pop() as Config);
    return sdk2Method.call(this, ...args, config, handler);
  };
  methods[newName] = register;
  // As in SDK 1, a patch of one method does not act on the other.
  methods[oldName] = function (name, ...rest) {
    const handler = rest.pop();
    if (oldName === 'resource') return register.call(this, name, rest[0], rest[1] ?? {}, handler);
    return register.call(this, name, configOf(rest, oldName === 'tool' ? 'inputSchema' : 'argsSchema'), handler);
  };
}

function configOf(between: unknown[], schemaKey: string): Config {
  const description = typeof between[0] === 'string' ? between.shift() : undefined;
  const [first, second] = between as (object | undefined)[];
  const isShape = !!first && Object.values(first).every((field) => typeof field === 'object');
  return isShape ? { description, [schemaKey]: first, annotations: second } : { description, annotations: first };
}

function adaptSchemas(config: Config): Config {
  const adapted = { ...config };
  for (const key of ['inputSchema', 'outputSchema', 'argsSchema']) {
    const source = config[key] as object | undefined;
    if (!source) continue;
    const schemas = '~standard' in source ? [source] : (Object.values(source) as object[]);
    const adapter = adapters[schemas.every((schema) => '_zod' in schema) ? 'zod4' : 'zod3'];
    if (adapter) adapted[key] = adapter(source as never);
  }
  return adapted;
}
