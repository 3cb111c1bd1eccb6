// Stands in for Cloudflare's McpAgent, for an agent that keeps no state. Each request gets an instance of its own.
import type { McpServer, Server } from '@modelcontextprotocol/server';

type WorkerContext = { props?: unknown };
type CreateHandler<Options, Incoming, Context> = (
  build: () => Promise<McpServer | Server>,
  options?: Options,
) => (request: Incoming, env: unknown, ctx: Context) => Promise<Response>;

export abstract class StatelessAgent<Env = unknown, State = unknown, Props = Record<string, unknown>> {
  abstract server: McpServer | Server | Promise<McpServer | Server>;
  readonly env: Env;
  props!: Props;
  /** Never set. It keeps the type parameters as McpAgent has them. */
  declare readonly initialState?: State;

  constructor(env: Env) {
    this.env = env;
  }

  abstract init(): Promise<void>;
}

/** `Agent.serve()`, with the `createMcpHandler` of `agents/mcp/server` and its options. */
export function serveAgent<Options, Incoming, Context extends object>(
  Agent: new (env: never) => Pick<StatelessAgent, 'server' | 'init'> & WorkerContext,
  createMcpHandler: CreateHandler<Options, Incoming, Context>,
  options: Options,
): { fetch(request: Incoming, env: unknown, ctx: Context): Promise<Response> } {
  return {
    fetch(request, env, ctx) {
      const build = async (): Promise<McpServer | Server> => {
        const agent = new Agent(env as never);
        agent.props = (ctx as WorkerContext).props;
        await agent.init();
        return agent.server;
      };
      return createMcpHandler(build, options)(request, env, ctx);
    },
  };
}
