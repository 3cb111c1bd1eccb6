// A server that never announces a change has no use for a `subscriptions/listen` stream. One would stay open for
// ever, and keep a serverless function from returning.
import type { McpServer, McpServerFactory, Server, ServerCapabilities } from '@modelcontextprotocol/server';

/** Has each server that `factory` builds offer 2026-07-28 clients no change notifications. */
export function withNoListening(factory: McpServerFactory): McpServerFactory {
  return async (context) => {
    const server = await factory(context);
    return context.era === 'modern' ? offerNoChanges(server) : server;
  };
}

/** The SDK then acknowledges a listen with an empty filter, and ends it. */
export function offerNoChanges<Given extends McpServer | Server>(given: Given): Given {
  const server: Server = 'getCapabilities' in given ? given : given.server;
  const declared = server.getCapabilities.bind(server);
  server.getCapabilities = (): ServerCapabilities => {
    const { tools, prompts, resources, ...others } = declared();
    return {
      ...others,
      ...(tools && { tools: {} }),
      ...(prompts && { prompts: {} }),
      ...(resources && { resources: {} }),
    };
  };
  return given;
}
