import { expect, test } from 'vitest';
import { sessionProject } from '../http/samples.js';
import { findings, migrate } from '../support/project.js';

const withCors = (code) => sessionProject({ top: `import cors from 'cors';\n${code}` });
const byHand = (value) =>
  `app.use((req, res, next) => { res.setHeader('Access-Control-Allow-Headers', ${value}); next(); });`;

test.each([
  [
    `app.use(cors({ allowedHeaders: ['Content-Type'] }));`,
    `['Content-Type', 'MCP-Protocol-Version', 'Mcp-Method', 'Mcp-Name']`,
  ],
  [`app.use(cors({ allowHeaders: ['mcp-protocol-version'] }));`, `['mcp-protocol-version', 'mcp-method', 'mcp-name']`],
  [`app.use(cors({ allowedHeaders: 'Accept,Mcp-Name' }));`, `'Accept,Mcp-Name,MCP-Protocol-Version,Mcp-Method'`],
  [
    byHand(`(process.env.ALLOWED ?? 'Accept,Mcp-Name').split(',').join(', ')`),
    `'Accept,Mcp-Name,MCP-Protocol-Version,Mcp-Method'`,
  ],
  [byHand(`'Accept, Mcp-Method'`), `'Accept, Mcp-Method, MCP-Protocol-Version, Mcp-Name'`],
  [
    `const ALLOWED = [\n  'Accept',\n];\n${byHand(`ALLOWED.join(', ')`)}`,
    `  'Accept',\n  'MCP-Protocol-Version',\n  'Mcp-Method',\n  'Mcp-Name',\n]`,
  ],
  [
    `const HEADERS = { 'Access-Control-Allow-Headers': \`Accept\` };`,
    '`Accept, MCP-Protocol-Version, Mcp-Method, Mcp-Name`',
  ],
])('completes %s', (code, expected) => {
  expect(findings('require-mcp-headers', withCors(code))).toMatchObject([{ remedy: undefined }]);
  const { files } = migrate(withCors(code));
  expect(files['src/index.ts']).toContain(expected);
  expect(findings('require-mcp-headers', files)).toEqual([]);
});

test('completes a list in another file', () => {
  const files = {
    ...withCors(`import { ALLOWED } from './cors.js';\n${byHand('ALLOWED')}`),
    'src/cors.ts': `export const ALLOWED = 'Accept';\n`,
  };
  expect(migrate(files).files['src/cors.ts']).toContain('Mcp-Method');
});

test.each([
  `app.use(cors());`,
  `app.use(cors({ exposedHeaders: ['Mcp-Session-Id'] }));`,
  byHand(`'*'`),
  byHand(`req.get('access-control-request-headers') ?? 'Accept'`),
])('accepts %s', (code) => {
  expect(findings('require-mcp-headers', withCors(code))).toEqual([]);
});

test('leaves the lists of a package that serves no MCP over HTTP', () => {
  const code = `import '@modelcontextprotocol/server';\nexport const cors = { allowedHeaders: ['Accept'] };`;
  expect(findings('require-mcp-headers', code)).toEqual([]);
});

test('reports a hand-written 2026-07-28 request with no Mcp-Method', () => {
  const request = (headers) => `await fetch(url, { method: 'POST', body, headers: { ${headers} } });`;
  const version = `'MCP-Protocol-Version': '2026-07-28'`;
  expect(findings('require-mcp-headers', request(version))).toMatchObject([
    { remedy: expect.stringContaining('Mcp-Name') },
  ]);
  expect(findings('require-mcp-headers', request(`${version}, 'Mcp-Method': 'tools/list'`))).toEqual([]);
  expect(findings('require-mcp-headers', request(`'MCP-Protocol-Version': '2025-11-25'`))).toEqual([]);
});
