import { expect, test } from 'vitest';
import { ASK, httpServer } from '../report/samples.js';
import { migrate, review } from '../support/project.js';

const ABOVE = `import { vendor } from 'vendor';
let account = 'default';
function useAccount(name) { account = name; }
async function signIn() { await rm('token'); useAccount('caller'); }
async function survey() { await vendor.a(); await vendor.b(); }
`;
const served = (body) => ABOVE + httpServer(`${body}\n${ASK}`);
const check = (files, options) =>
  review(files, options).findings.filter(({ rule }) => rule.id === 'require-replay-over-http');

test('one run reports every cause once, and offers an assumption only for what is unproven', () => {
  const found = check(served("await survey();\nawait rm('draft');\nuseAccount('caller');"));
  expect(found.map(({ messageId, assumption }) => [messageId, assumption?.kind])).toEqual([
    ['unseen', 'no-effect'],
    ['effect', undefined],
    ['change', undefined],
  ]);
});

test.each(["useAccount('caller');", 'await signIn();', "process.env.ACCOUNT = 'caller';"])(
  'never advises once around %s',
  (body) => {
    expect(check(served(body)).map(({ remedy }) => /once/.test(remedy))).toEqual([false]);
  },
);

test('the assumption and --single-process each lift it', () => {
  expect(check(served('// mcp-migrate-assume no-effect: it only reads\nawait survey();'))).toEqual([]);
  expect(check(served('await survey();'), { singleProcess: true })).toEqual([]);
});

test.each([
  ['', { messageId: 'holding-is-off' }],
  ["await rm('draft');", { messageId: 'effect', blocks: [expect.anything()] }],
])('reports a new handler that asks where holding is off: %s', (before, expected) => {
  const { files } = migrate(served(''));
  const added = `server.registerTool('new', {}, async () => { ${before} await elicit(server, 'sure', {}); });\n  return server;`;
  expect(check(files)).toEqual([]);
  expect(check({ ...files, 'src/index.ts': files['src/index.ts'].replace('return server;', added) })).toMatchObject([
    expected,
  ]);
});

test('a stateless route is spared, unless its one server could ask', () => {
  const [factory] = served("await rm('draft');").split('const transports');
  const route = (server) => `express().post('/mcp', async (req, res) => {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await ${server}.connect(transport);
    await transport.handleRequest(req, res, req.body);
  });`;
  expect(check(factory + route('createServer()'))).toEqual([]);
  expect(check(`${factory}const shared = createServer();\n${route('shared')}`)).toHaveLength(1);
});
