// A 2026-07-28 client gets only the change notifications that the server declares. Legacy clients got them all.
import type { McpServer, Server, ServerCapabilities } from '@modelcontextprotocol/server';

type Flag = `${'tools' | 'prompts' | 'resources'}.listChanged` | 'resources.subscribe';

/** Declares capabilities to 2026-07-28 clients alone. */
export function withDeclared<Given extends McpServer | Server>(given: Given, ...flags: Flag[]): Given {
  const server = 'registerCapabilities' in given ? (given as Server) : (given as McpServer).server;
  // A test's mock is left as it is.
  if (typeof server?.getCapabilities !== 'function') return given;
  const getCapabilities = server.getCapabilities.bind(server);
  server.getCapabilities = function (): ServerCapabilities {
    const capabilities: Record<string, object | undefined> = { ...getCapabilities() };
    if ((this.getNegotiatedProtocolVersion() ?? '') < '2026-07-28') return capabilities;
    for (const flag of flags) {
      const [feature, name] = flag.split('.') as [string, string];
      if (capabilities[feature]) capabilities[feature] = { ...capabilities[feature], [name]: true };
    }
    return capabilities;
  };
  return given;
}
