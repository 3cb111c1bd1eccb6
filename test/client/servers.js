// One-file servers on SDK 2, for the tests of rules. `body` starts on line 6.
const HEAD = `import { Server } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { SSEServerTransport } from '@modelcontextprotocol/server-legacy/sse';
`;

const ENTRIES = {
  stdio: 'await server.connect(new StdioServerTransport());',
  served: 'serveStdio(() => server);',
  http: 'await server.connect(new NodeStreamableHTTPServerTransport({ sessionIdGenerator }));',
  resumable: 'await server.connect(new NodeStreamableHTTPServerTransport({ sessionIdGenerator, eventStore }));',
  sse: "await server.connect(new SSEServerTransport('/messages', res));",
};

export function serverWith(body, entry = 'stdio', options = '{}') {
  return `${HEAD}const server = new Server(info, ${options});\n${body}\n${ENTRIES[entry]}\n`;
}
