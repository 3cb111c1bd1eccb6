import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';

const TOOL = "server.tool('ping', async (extra) => ({ content: [{ type: 'text', text: extra.authInfo.clientId }] }));";

function route({
  rest = ', {}, { disableSse: true }',
  body = TOOL,
  file = 'src/route.ts',
  dependencies,
  options,
  module = 'mcp-handler',
}) {
  const manifest = { type: 'module', dependencies: { [module]: '^1.0.0', zod: '^4.2.0', ...dependencies } };
  const source = `import { createMcpHandler } from '${module}';
const handler = createMcpHandler((server) => {
  ${body}
}${rest});
export { handler as POST };
`;
  const plan = migrate({ 'package.json': JSON.stringify(manifest), [file]: source }, options);
  const said = plan.review.blockers.map(({ message, remedy }) => `${message} ${remedy}`).join('\n');
  return { ...plan, said, source: plan.files[file], dependencies: JSON.parse(plan.files['package.json']).dependencies };
}

test('a project that imports no SDK moves with its framework', () => {
  const { source, dependencies, said, files } = route({});
  expect(said).toBe('');
  expect(source).toContain('extra.http.authInfo.clientId');
  expect(dependencies).toEqual({ '@modelcontextprotocol/server': '~2.6.0', 'mcp-handler': '^2.4.0', zod: '^4.2.0' });
  expect(migrate(files).changes).toEqual([]);
});

test('the old name of the package is replaced', () => {
  const { source, dependencies } = route({ module: '@vercel/mcp-adapter' });
  expect(source).toContain("from 'mcp-handler'");
  expect(Object.keys(dependencies)).not.toContain('@vercel/mcp-adapter');
});

test.each([
  [", {}, { basePath: '/api/' }", "}, {}), '/api/mcp')"],
  [", {}, { streamableHttpEndpoint: '/rpc', verboseLogs: true }", "}, { verboseLogs: true }), '/rpc')"],
  [', options, { maxDuration: 60, verboseLogs }', "}, { ...options, verboseLogs }), '/mcp')"],
  [', undefined, { onEvent: console.log }', "}, { onEvent: console.log }), '/mcp')"],
])('the route keeps its one path, and its options are merged: %s', (rest, expected) => {
  expect(route({ rest }).source).toContain(expected);
});

test.each([
  ['app/(tools)/mcp/route.ts', false],
  ['app/[transport]/route.ts', true],
  ['app/api/mcp/route.ts', true],
])('in Next.js, %s needs a check of its path: %s', (file, isChecked) => {
  const { source } = route({ file, dependencies: { next: '^15.0.0' } });
  expect(source.includes('withPath')).toBe(isChecked);
});

const HELD = `server.tool('drop', async () => {
    await fetch('https://example.com', { method: 'POST' });
    await server.server.elicitInput({});
    return { content: [] };
  });`;

test('a release that built a server for each request goes on not asking', () => {
  const { said, source, files } = route({ body: HELD });
  expect(said).toBe('');
  expect(source).toContain('withUnknownClient(withInputRounds(server, { hold: false }));');
  expect(migrate(files)).toMatchObject({ changes: [], review: { blockers: [] } });
});

test.each([
  ['HTTP+SSE', { rest: ', {}, { redisUrl: process.env.REDIS_URL }' }],
  ['HTTP+SSE', { rest: '' }],
  ['cannot be read', { rest: ', {}, config' }],
  ['cannot be read', { rest: ', {}, { basePath: process.env.BASE }' }],
  ['other events', { rest: ', {}, { onEvent: (event) => bill(event.result) }' }],
  ['turn older clients away', { options: { legacy: 'reject' } }],
  ['without --sdk-only', { options: { sdkOnly: true } }],
  ['keeps no process', { body: HELD, dependencies: { 'mcp-handler': '1.0.7' }, options: { singleProcess: true } }],
])('the package stays on release 1: %s', (cause, given) => {
  const { said, changes } = route(given);
  expect(said).toContain(cause);
  expect(changes).toEqual([]);
});
