import { describe, expect, test } from 'vitest';
import { migrate } from '../support/project.js';

const SDK = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\n";
const PONG = "({ content: [{ type: 'text', text: 'pong' }] })";

function worker(source, dependencies = {}) {
  const declared = { '@modelcontextprotocol/sdk': '1.25.2', agents: '^0.3.6', zod: '^4.2.0', ...dependencies };
  const plan = migrate({
    'package.json': JSON.stringify({ type: 'module', dependencies: declared }),
    'src/index.ts': SDK + source,
  });
  const said = plan.review.blockers.map(({ message }) => message).join('\n');
  const after = JSON.parse(plan.files['package.json']).dependencies;
  return { ...plan, said, source: plan.files['src/index.ts'], dependencies: after };
}

function expectSettled({ said, files, dependencies }) {
  expect(said).toBe('');
  expect(dependencies).toEqual({ '@modelcontextprotocol/server': '2.4.0', agents: '^0.36.0', zod: '^4.2.0' });
  const { changes, review } = migrate(files);
  expect(changes).toEqual([]);
  expect(review.entries.map(({ serves }) => serves)).toEqual(['both']);
}

describe('createMcpHandler', () => {
  const handled = (fetch, { top = '', tool = PONG } = {}) => `import { createMcpHandler } from 'agents/mcp';
function createServer() {
  const server = new McpServer({ name: 'a', version: '1' });
  server.tool('ping', async () => ${tool});
  return server;
}
${top}
export default { fetch(request, env, ctx) { ${fetch} } };
`;
  const PER_REQUEST = 'return createMcpHandler(createServer())(request, env, ctx);';

  test.each([
    [PER_REQUEST, "createMcpHandler(() => createServer(), { allowedOriginHostnames: '*' })"],
    [
      "const server = createServer(); const handle = createMcpHandler(server, { route: '/a' }); return handle(request, env, ctx);",
      "createMcpHandler(() => server, { route: '/a', allowedOriginHostnames: '*' })",
    ],
  ])('gets a factory: %s', (fetch, expected) => {
    const migrated = worker(handled(fetch));
    expect(migrated.source).toContain(expected);
    expect(migrated.source).toContain("from 'agents/mcp/server'");
    expectSettled(migrated);
  });

  test.each([
    [
      'more than one request',
      handled('return createMcpHandler(one)(request, env, ctx);', { top: 'const one = createServer();' }),
    ],
    [
      'more than one request',
      handled('return one(request, env, ctx);', { top: 'const one = createMcpHandler(createServer());' }),
    ],
    [
      'more than one request',
      handled('return createMcpHandler(get())(request, env, ctx);', {
        top: 'let one; const get = () => (one ??= createServer());',
      }),
    ],
    ['may set an option', handled('return createMcpHandler(createServer(), { storage })(request, env, ctx);')],
    ['allows only 2.4.0', handled(PER_REQUEST, { tool: 'server.server.elicitInput({})' })],
    ['a newer `agents`', handled(PER_REQUEST, { top: "import { Agent } from 'agents';" })],
    ['need zod 4', handled(PER_REQUEST), { zod: '^3.25.0' }],
    ['not known for this release', handled(PER_REQUEST), { agents: '^0.90.0' }],
  ])('stays on SDK 1: %s', (cause, source, dependencies) => {
    const { said, changes } = worker(source, dependencies);
    expect(said).toContain(cause);
    expect(changes).toEqual([]);
  });
});

describe('McpAgent', () => {
  const agent = ({ members = '', init = '', tool = PONG, route = '' } = {}) => `import { McpAgent } from 'agents/mcp';
export class Tools extends McpAgent<Env> {
  server = new McpServer({ name: 'a', version: '1' });
  ${members}
  async init() {
    ${init}
    this.server.tool('ping', async (extra) => ${tool});
  }
}
export default {
  fetch(request, env, ctx) {
    ${route}
    return Tools.serve('/mcp').fetch(request, env, ctx);
  },
};
`;

  test.each([
    [{}],
    [{ tool: 'fetch(`${this.env.API}/${this.props.login}`)' }],
    [{ members: 'base = "";', init: 'this.base = this.env.API;', tool: 'fetch(this.base)' }],
    [{ members: 'seen = 0;', tool: '{\n// mcp-migrate-assume resettable: it is only logged\nthis.seen++; }' }],
  ])('is built for each request where it keeps no state: %j', (parts) => {
    const migrated = worker(agent(parts));
    expectSettled(migrated);
    expect(migrated.source).toContain('extends StatelessAgent<Env>');
    expect(migrated.source).toContain(
      "serveAgent(Tools, createMcpHandler, { route: '/mcp', allowedOriginHostnames: '*' })",
    );
  });

  test.each([
    ['`this.setState` belongs to', { tool: 'this.setState({})' }],
    ['`this.sql` belongs to', { tool: 'this.sql`select 1`' }],
    ['`schedule` belongs to', { init: 'const { schedule } = this;' }],
    ['`onStart` takes part', { members: 'onStart() {}' }],
    ['request', { members: 'cart = [];', tool: 'this.cart.push(1)' }],
    ['request', { init: 'let confirmed = false;', tool: '(confirmed = !confirmed)' }],
    ['request', { members: 'id = crypto.randomUUID();', tool: 'fetch(this.id)' }],
    ['effect', { init: "await this.env.DB.exec('insert');" }],
    ['depends on a session', { tool: 'fetch(extra.sessionId)' }],
    ['depends on a session', { route: "if (!request.headers.get('mcp-session-id')) authorize(request);" }],
    ['HTTP+SSE', { route: "if (isSse(request)) return Tools.serveSSE('/sse').fetch(request, env, ctx);" }],
    ['`McpAgent` uses a part', { route: 'class Unserved extends McpAgent {}' }],
    ['may reach the Durable Object', { route: "env.MCP_OBJECT.getByName('a');" }],
  ])('stays on SDK 1: %s', (cause, parts) => {
    const { said, changes } = worker(agent(parts));
    expect(said).toContain(cause);
    expect(changes).toEqual([]);
  });
});
