import { expect, test } from 'vitest';
import { findings, migrate } from '../support/project.js';

const ID = 'require-version-negotiation';
const NAMES = 'Client, InMemoryTransport, SSEClientTransport, StreamableHTTPClientTransport';
const SDK_2 = `import { ${NAMES} } from '@modelcontextprotocol/client';\n`;
const client = (transport, options = '{}', name = 'client') =>
  `const ${name} = new Client(info, ${options});\nawait ${name}.connect(${transport});\n`;
const HTTP = 'new StreamableHTTPClientTransport(url)';
const SSE = 'new SSEClientTransport(url)';

test.for([
  client(HTTP, "{ versionNegotiation: { mode: 'auto' } }"),
  `const shared = { versionNegotiation: { mode: { pin: '2026-07-28' } } };\n${client(HTTP, '{ ...shared }')}`,
  `${client(HTTP)}client.setVersionNegotiation(settings());`,
  client('InMemoryTransport.createLinkedPair()[0]'),
  client(HTTP, "{ versionNegotiation: { mode: 'auto' } }") + client(SSE, '{}', 'fallback'),
])('accepts %s', (source) => {
  expect(findings(ID, SDK_2 + source)).toEqual([]);
  expect(migrate(SDK_2 + source).files['src/index.ts']).toBe(SDK_2 + source);
});

test("leaves another library's Client, and the clients of tests", () => {
  expect(findings(ID, "import { Client } from 'ssh2';\nnew Client().callTool();")).toEqual([]);
  const files = { 'test/a.test.ts': SDK_2 + client(HTTP) };
  expect(migrate(files).files).toMatchObject(files);
});

test.for([
  [client(HTTP), 'withVersionNegotiation(new Client(info, {}))'],
  [`${client(HTTP, "{ versionNegotiation: { mode: 'auto' } }")}await client.ping();`, 'withVersionNegotiation(new'],
  [client('new StreamableHTTPClientTransport(url, { sessionId })'), "{}), { prefer: 'legacy' })"],
  [`const wire = ${HTTP};\n${client('wire')}save(wire.sessionId);`, "{}), { prefer: 'legacy' })"],
  [`${client(HTTP)}await client.callTool(params, { onresumptiontoken });`, "{}), { prefer: 'legacy' })"],
  [
    'export class Own extends Client {\n  open() {}\n}\n',
    'constructor(...args: ConstructorParameters<typeof Client>) {\n    super(...args);\n    withVersionNegotiation(this);\n  }\n\n  open',
  ],
])('migrates %s', ([source, expected]) => {
  const { files } = migrate(SDK_2 + source);
  expect(files['src/index.ts']).toContain(expected);
  const again = migrate(files);
  expect(again.changes).toEqual([]);
  expect(again.review.findings).toEqual([]);
});

test.for([
  [client(HTTP, "{ versionNegotiation: { mode: 'legacy' } }"), 'Remove its versionNegotiation'],
  [client(SSE), 'Connect with StreamableHTTPClientTransport first'],
])('leaves to a person %s', ([source, remedy]) => {
  expect(findings(ID, SDK_2 + source)).toMatchObject([{ line: 2, remedy: expect.stringContaining(remedy) }]);
  expect(migrate(SDK_2 + source).files['src/index.ts']).not.toContain('withVersionNegotiation');
});
