import { describe, expect, test } from 'vitest';
import { fixtures } from '../support/fixtures.js';
import { MANIFEST, migrate, review } from '../support/project.js';
import { blockersIn, edited, KEY_CHECK, sessionProject } from './samples.js';

const erasOf = (files) => review(files).entries.map(({ kind, serves }) => `${kind} ${serves}`);
const messagesOf = (files, options) => blockersIn(review(files, options)).map(({ message }) => message);

describe('code that was migrated by hand', () => {
  const IMPORTS = `import { NodeStreamableHTTPServerTransport, toNodeHandler, toWebRequest } from '@modelcontextprotocol/node';
import { createMcpHandler, isLegacyRequest, McpServer } from '@modelcontextprotocol/server';
import { createServer } from 'node:http';
const build = () => new McpServer({ name: 'shop', version: '1.0.0' });
`;
  const PLAIN = `${IMPORTS}createServer(toNodeHandler(createMcpHandler(build)));\n`;
  const WITH_LANE = `${IMPORTS}const modern = toNodeHandler(createMcpHandler(build, { legacy: 'reject' }));
createServer(async (req, res) => {
  if (!(await isLegacyRequest(await toWebRequest(req)))) return modern(req, res);
  const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: () => 'id' });
  await build().connect(transport);
  await transport.handleRequest(req, res);
});
`;

  test.each([PLAIN, WITH_LANE])('is one entry that serves both eras, and is left alone', (code) => {
    expect(erasOf(code)).toEqual(['http both']);
    expect(review(code).findings.map(({ message }) => message)).toEqual([]);
    expect(migrate(code).files['src/index.ts']).toBe(code);
  });

  test('comes to reject older clients', () => {
    const { files } = migrate(PLAIN, { legacy: 'reject' });
    expect(files['src/index.ts']).toContain(`createMcpHandler(build, { legacy: 'reject' })`);
    expect(erasOf(files)).toEqual(['http modern']);
  });

  test('has its own legacy branch reported under --legacy reject', () => {
    expect(messagesOf(WITH_LANE, { legacy: 'reject' })).toEqual([expect.stringContaining('still serves older')]);
  });
});

describe.each(fixtures.filter(({ spec }) => spec.refusedHeaders && !spec.options))('$name', ({ before }) => {
  test('loses its sessions to --legacy reject after an earlier migration', () => {
    const { files } = migrate(migrate(before).files, { legacy: 'reject' });
    const own = Object.entries(files).filter(([name]) => /^src\/[^/]+$/.test(name));
    expect(own.map(([, text]) => text).join()).not.toMatch(/sessionIdGenerator|needsNoSession|mcp-session-id'\]/);
    expect(erasOf(files)).toContain('http modern');
    expect(migrate(files, { legacy: 'reject' }).changes).toEqual([]);
  });

  test('is rewritten alike with CRLF and tabs', () => {
    const restyle = (text) =>
      text.replace(/^( {2})+/gm, (spaces) => '\t'.repeat(spaces.length / 2)).replaceAll('\n', '\r\n');
    const sources = (files) => Object.entries(files).filter(([name]) => /^src\/[^/]+$/.test(name));
    const restyled = (files) => Object.fromEntries(sources(files).map(([name, text]) => [name, restyle(text)]));
    const { files } = migrate({ ...before, ...restyled(before) });
    const expected = restyled(migrate(before).files);
    // A file with no indentation says nothing of its style.
    for (const [name] of sources(before).filter(([, text]) => /^ /m.test(text)))
      expect(files[name]).toBe(expected[name]);
  });
});

describe('one server for all requests', () => {
  const shared = (setup, server = 'server') => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer } from 'node:http';
import { watch, writeFileSync } from 'node:fs';

${setup.replace(
  'ROUTE',
  `createServer(async (req, res) => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await ${server}.connect(transport);
  await transport.handleRequest(req, res);
});`,
)}
`;
  const NEW = `new McpServer({ name: 'shop', version: '1.0.0' })`;
  const tool = (server, body = '') =>
    `${server}.registerTool('act', {}, async () => { ${body} return { content: [] }; });`;
  const factory = (body) => `function build() {\nconst made = ${NEW};\n${body}\nreturn made;\n}`;

  const shop = (members, run = 'ROUTE') =>
    `class Shop {\nserver = ${NEW};\ncount = 0;\n${members}\nrun() {\n${run}\n}\n}\nconst shop = new Shop();\n${run ? 'shop.run();' : 'ROUTE'}`;

  test.each([
    [
      'a factory that is called once',
      shared(`${factory('')}\nconst server = build();\nROUTE`),
      'withNoListening(() => build())',
    ],
    [
      'a parameter',
      shared(`${factory('')}\nfunction start(server: McpServer) {\nROUTE\n}\nconst one = build();\nstart(one);`),
      'start(build)',
    ],
    [
      'a field',
      shared(
        `class Shop {\nserver = ${NEW};\nconstructor() { ${tool('this.server')} }\nrun() {\nROUTE\n}\n}\nnew Shop().run();`,
        'this.server',
      ),
      'new Shop().server',
    ],
    [
      'a field beside shared state',
      shared(shop(`constructor() { ${tool('this.server', 'this.count++;')} }`), 'this.server'),
      'withNoListening(() => this.createServer())',
    ],
    [
      'a field that another module reads',
      shared(shop(`constructor() { ${tool('this.server', 'this.count++;')} }`, ''), 'shop.server'),
      'withNoListening(() => shop.createServer())',
    ],
    [
      'a field behind a getter',
      shared(
        shop(`constructor() { this.setUp(); }\nsetUp() { ${tool('this.server')} }\nget() { return this.server; }`, ''),
        'shop.get()',
      ),
      'setUp(server: McpServer)',
    ],
    [
      'a variable that a function sets',
      shared(`let server: McpServer;\nfunction start() {\nserver = ${NEW};\n${tool('server')}\nROUTE\n}\nstart();`),
      'server = createMcpServer()',
    ],
    [
      'statements that wait',
      shared(`const server = ${NEW};\nawait Promise.resolve(server).then(() => { ${tool('server')} });\nROUTE`),
      'async function createMcpServer',
    ],
  ])('is built for each request from %s', (_name, code, expected) => {
    const { files } = migrate(code);
    expect(files['src/index.ts']).toContain(expected);
    expect(erasOf(files)).toEqual(['http both']);
  });

  test.each([
    ['an effect', `${factory(`writeFileSync('pid', '1');`)}\nconst server = build();\nROUTE`, 'would repeat'],
    [
      'state',
      `${factory(`let count = 0;\n${tool('made', 'count++;')}`)}\nconst server = build();\nROUTE`,
      'would reset',
    ],
    ['a watcher', `const server = ${NEW};\nwatch('.', () => server.sendToolListChanged());\nROUTE`, 'never hear'],
    [
      'a later registration',
      `const server = ${NEW};\nexport function addLater() { ${tool('server')} }\nROUTE`,
      'cannot move',
    ],
    [
      'a cache of servers',
      `${factory('')}\nlet one: McpServer;\nconst get = () => (one ??= build());\nROUTE`,
      'outlives',
      'get()',
    ],
    ...[
      [
        'a bound method',
        `constructor() { this.server.registerTool('act', {}, this.act.bind(this)); }\nasync act() { this.count++; await this.server.sendLoggingMessage({ level: 'info', data: 1 }); return { content: [] }; }`,
      ],
      [
        'a method that a timer calls too',
        `constructor() { ${tool('this.server', 'this.count++; this.tell();')} }\ntell() { this.server.sendToolListChanged(); }\nlater() { setInterval(() => this.tell()); }`,
      ],
      [
        'a local variable',
        `constructor(name = 'act') { this.server.registerTool(name, {}, async () => ({ content: [], count: this.count++ })); }`,
      ],
      [
        'a step between two registrations',
        `constructor() { ${tool('this.server', 'this.count++;')} this.count = 1; this.server.registerPrompt('p', {}, () => ({ messages: [] })); }`,
      ],
      [
        'a later registration on a field',
        `constructor() { ${tool('this.server', 'this.count++;')} }\naddLater() { this.server.registerPrompt('p', {}, () => ({ messages: [] })); }`,
      ],
    ].map(([name, members]) => [
      name,
      shop(members, ''),
      name.includes('later') ? 'cannot move' : 'would reset',
      'shop.server',
    ]),
    [
      'a copy that a handler sends through',
      `const server = ${NEW};\nconst app: any = {};\nconst tell = () => app.server.sendLoggingMessage({ level: 'info', data: 1 });\nexport { tell };\n${tool('server', 'await tell();')}\napp.server = server;\nROUTE`,
      'cannot move',
    ],
  ])('is blocked by %s', (_name, setup, message, server) => {
    expect(messagesOf(shared(setup, server))).toContainEqual(expect.stringContaining(message));
  });

  test('stays on an SDK that lets it be shared, while it is blocked', () => {
    const code = shared(`${factory(`writeFileSync('pid', '1');`)}\nconst server = build();\nROUTE`);
    const lock = JSON.stringify({
      lockfileVersion: 3,
      packages: { 'node_modules/@modelcontextprotocol/sdk': { version: '1.20.0' } },
    });
    const { files } = migrate({
      'package.json': MANIFEST.replace('^1.32.0', '^1.20.0'),
      'package-lock.json': lock,
      'src/index.ts': code,
    });
    expect(files['src/index.ts']).toContain('@modelcontextprotocol/sdk/server/mcp.js');
  });
});

test.each([
  ['a hook on its messages', 'created.onmessage = () => {};', 'would miss'],
  ['a second connection', 'await build().connect(created);', 'several places'],
])('a transport with %s is blocked until that goes', (_name, connected, message) => {
  const first = migrate(sessionProject({ connected }));
  expect(blockersIn(first.review).map((each) => each.message)).toEqual([expect.stringContaining(message)]);
  expect(erasOf(migrate(edited(first.files, connected, '')).files)).toEqual(['http both']);
});

test.each([
  [
    'a list of versions',
    `if (!['2025-11-25'].includes(req.get('mcp-protocol-version') ?? '2025-11-25')) return void res.sendStatus(400);`,
    'does not know',
  ],
  [
    'a test for the handshake that cannot be rewritten',
    `if (!sessionId && !['initialize'].includes(req.body.method)) return void res.sendStatus(400);`,
    'cannot be opened',
  ],
])('a route with %s is blocked', (_name, first, message) => {
  expect(messagesOf(sessionProject({ first }))).toEqual([expect.stringContaining(message)]);
});

test('a test by the schema of initialize is opened, or goes with the sessions', () => {
  const top = `function opens(data: unknown) {\n  const parsed = InitializeRequestSchema.safeParse(data);\n  return parsed.success;\n}`;
  const bySchema = (server) =>
    edited(
      edited(sessionProject({ top }, server), 'isInitializeRequest(', 'opens('),
      'isInitializeRequest',
      'InitializeRequestSchema',
    );
  const { files } = migrate(bySchema({ tool: 'extra.signal.throwIfAborted();' }));
  expect(files['src/index.ts']).toContain('return parsed.success || isModernRequest(data);');
  expect(messagesOf(files)).toEqual([]);
  expect(migrate(bySchema({})).files['src/index.ts']).not.toMatch(/opens|Initialize/);
});

test('a server that asks binds the headers that tell callers apart, and no others', () => {
  const first = `${KEY_CHECK}\n  console.log(req.get('x-request-id'), req.headers['x-tenant']);`;
  const { files } = migrate(sessionProject({ first }, { tool: 'await server.server.listRoots();' }));
  expect(files['src/index.ts']).toContain(`warnIfKeyIsRandom();\nbindCallerHeaders(['x-key', 'x-tenant']);`);
});

test('a route that is mounted in two branches is prepared for asks in both', () => {
  const files = sessionProject({}, { tool: 'await server.server.listRoots();' });
  const mounted = `};\nif (process.env.OPEN) {\n  app.post('/mcp', route);\n} else {\n  app.post('/private', route);\n}\napp.listen`;
  const twice = edited(edited(files, `app.post('/mcp', async`, 'const route = async'), '});\n\napp.listen', mounted);
  expect(migrate(twice).files['src/index.ts']).toContain('warnIfKeyIsRandom();\n\nif (process.env.OPEN)');
});

test('a server that never asks gets none of the asking code', () => {
  const { files } = migrate(sessionProject({}, { tool: 'extra.signal.throwIfAborted();' }));
  const copied = Object.keys(files).filter((name) => name.includes('mcp-runtime'));
  expect(copied).toContain('src/mcp-runtime/http/connect.ts');
  expect(copied.filter((name) => /\/(asks|hold|replay)\//.test(name))).toEqual([]);
});

test('a branch that is written on one line loses its transport too', () => {
  const before = sessionProject();
  before['src/index.ts'] = before['src/index.ts'].replace(
    /let transport[^]*(?=await transport.handleRequest)/,
    `let transport = transports.get(sessionId!);
  if (!transport) { transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => { transports.set(id, transport!); } }); const server = build(); await server.connect(transport); }
  `,
  );
  expect(migrate(before).files['src/index.ts']).not.toContain('transport');
});

test('a file that holds nothing but the session map goes with it', () => {
  const map = 'const transports = new Map<string, StreamableHTTPServerTransport>();';
  const type = `import type { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';`;
  let files = edited(sessionProject(), `${map}\n`, '');
  files = edited(files, 'import { build }', `import { transports } from './store.js';\nimport { build }`);
  const after = migrate({ ...files, 'src/store.ts': `${type}\n\nexport ${map}\n` }).files;
  expect(after['src/store.ts']).toBeUndefined();
  expect(after['src/index.ts']).not.toContain('store.js');
});

test('stdio needs no test of a shared variable that it has just set', () => {
  const top = `import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
let current: any = transports.get('');
const server = build();
current = new StdioServerTransport();
await server.connect(current);`;
  expect(migrate(sessionProject({ top })).files['src/index.ts']).toContain('await connectStdio(server, current);');
});

describe('a transport that a test fakes', () => {
  const MODULE = `'@modelcontextprotocol/sdk/server/streamableHttp.js'`;
  const IMPORT = `import { StreamableHTTPServerTransport } from ${MODULE};\n`;
  const sourceWith = (text) => {
    const { files } = migrate({ ...sessionProject(), 'test/route.test.ts': `import { vi } from 'vitest';\n${text}\n` });
    return files['src/index.ts'];
  };

  test.each([`vi.mock(${MODULE});`, `${IMPORT}vi.spyOn(StreamableHTTPServerTransport.prototype, 'handleRequest');`])(
    'stays, with its sessions: %s',
    (text) => {
      expect(sourceWith(text)).toMatch(/onsessioninitialized[^]*connectHttp\(/);
    },
  );

  test('goes if tests only use the real one', () => {
    expect(sourceWith(`${IMPORT}new StreamableHTTPServerTransport();`)).toContain('createMcpHandler(');
  });
});
