// For a stand-in server, such as a test's fake, that takes `tool()`, `prompt()` or `resource()` calls, which SDK 2 no longer has.

export type FakeServer = Record<'tool' | 'prompt' | 'resource', (...args: unknown[]) => unknown>;

/** A `register*` method that calls the fake's older method, with the arguments that it used to get. */
export function forwardTo(method: keyof FakeServer): (...args: unknown[]) => unknown {
  return function (this: FakeServer, ...args) {
    const handler = args.pop();
    const config = args.pop() as Record<string, unknown>;
    const schema = (config['inputSchema'] ?? config['argsSchema']) as { '~standard'?: object; shape?: object };
    const shape = schema?.['~standard'] ? schema.shape : schema;
    const metadata = Object.keys(config).length > 0 ? [config] : [];
    const between = method === 'resource' ? metadata : [config['description'], shape, config['annotations']];
    return this[method](...args, ...between.filter((each) => each !== undefined), handler);
  };
}

type Registrars = Record<`register${Capitalize<keyof FakeServer>}`, { callsFake(fake: never): unknown }>;

/** Gives Sinon's stub of a server the older methods, and has its `register*` stubs call them. */
export function withOldStubs<Server extends Registrars, Stub>(
  server: Server,
  makeStub: () => Stub,
): Server & Record<keyof FakeServer, Stub> {
  server.registerTool.callsFake(forwardTo('tool') as never);
  server.registerPrompt.callsFake(forwardTo('prompt') as never);
  server.registerResource.callsFake(forwardTo('resource') as never);
  return Object.assign(server, { tool: makeStub(), prompt: makeStub(), resource: makeStub() });
}
