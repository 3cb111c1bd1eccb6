import { expect, test } from 'vitest';
import { KEY_CHECK, sessionProject } from '../http/samples.js';
import { findings, migrate } from '../support/project.js';

test.each([
  ['a plain map', {}, {}],
  ['a check of every request', { first: KEY_CHECK }, {}],
  ['an id that is only logged', { opened: 'console.log(id);' }, { tool: 'console.error(extra.sessionId);' }],
  [
    'a refusal of unknown ids',
    { first: 'if (sessionId && !transports.has(sessionId)) return void res.sendStatus(404);' },
    {},
  ],
])('flags and removes the sessions with %s', (_name, route, server) => {
  const files = sessionProject(route, server);
  expect(findings('prefer-stateless', files)).toMatchObject([{ file: 'src/index.ts', remedy: undefined }]);
  const after = migrate(files).files;
  expect(after['src/index.ts']).not.toMatch(/session|transport/i);
  expect(Object.keys(after).filter((name) => !name.includes('mcp-runtime'))).toEqual(Object.keys(files).sort());
});

test.each([
  ['asks', {}, { tool: 'await server.server.listRoots();' }],
  ['logs to the client', {}, { tool: `await server.sendLoggingMessage({ level: 'info', data: 1 });` }],
  ['reads its abort signal', {}, { tool: 'extra.signal.throwIfAborted();' }],
  ['reads the client’s name', {}, { answer: 'server.server.getClientVersion()?.name' }],
  [
    'hands its context to a library',
    {},
    {
      top: `import { run } from 'jobs';`,
      tool: '// mcp-migrate-assume no-effect: it reads only the signal\nawait run(extra);',
    },
  ],
  ['resumes streams', { top: `import { store } from 'events-db';`, options: ' eventStore: store,' }, {}],
  ['counts its sessions', { top: `app.get('/health', (_req, res) => void res.json(transports.size));` }, {}],
  ['records when they were used', { top: 'const seen = new Map();', known: 'seen.set(sessionId, Date.now());' }, {}],
  ['checks a key only on opening', { fresh: KEY_CHECK }, {}],
  [
    'is safe only by an assumption',
    { top: `import { warm } from 'trail';`, fresh: `// mcp-migrate-assume no-effect: it only fills a cache\nwarm();` },
    {},
  ],
])('keeps the sessions of a server that %s', (_name, route, server) => {
  const files = sessionProject(route, server);
  expect(findings('prefer-stateless', files)).toEqual([]);
  const after = migrate(files).files['src/index.ts'];
  expect(after).toContain('transports.set(id, created)');
  expect(after).toContain('connectHttp(build(), created');
});
