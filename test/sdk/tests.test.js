// A project's own tests have to pass after the move.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { layOut, migrate, ROOT } from '../support/project.js';
import { manifest, moved, SERVER, spelledOut } from './support.js';

const PROJECT = {
  'vitest.config.js': 'export default {};\n',
  'src/tools.js': `import { McpServer } from '@1/server/mcp.js';
import { ErrorCode, McpError } from '@1/types.js';
import { z } from 'zod';
export function addTools(server) {
  server.tool('who', 'Names the caller', { loud: z.boolean() }, (_args, extra) => {
    if (!extra.authInfo) throw new McpError(ErrorCode.InvalidRequest, 'Nobody');
    return extra.authInfo.clientId;
  });
  return server;
}
export const make = () => addTools(new McpServer({ name: 'a', version: '1' }));
`,
  'src/plain.js': `import { Server } from '@1/server/index.js';
import { ListToolsRequestSchema } from '@1/types.js';
export function makePlain() {
  const server = new Server({ name: 'a', version: '1' });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [] }));
  return server;
}
`,
  'test/fake.test.js': `import { expect, test, vi } from 'vitest';
import { addTools } from '../src/tools.js';
test('fake', () => {
  const [, description, shape, handler] = addTools({ tool: vi.fn() }).tool.mock.calls[0];
  expect([description, Object.keys(shape)]).toEqual(['Names the caller', ['loud']]);
  expect(handler({}, { authInfo: { clientId: 'ann' } })).toBe('ann');
});
`,
  'test/mock.test.js': `import { ListToolsRequestSchema } from '@1/types.js';
import { expect, test, vi } from 'vitest';
import { makePlain } from '../src/plain.js';
import { make } from '../src/tools.js';
vi.mock('@1/server/mcp.js', () => ({
  McpServer: class {
    tool = vi.fn();
  },
}));
vi.mock('@1/server/index.js', async (importOriginal) => {
  const Server = class {
    setRequestHandler = vi.fn();
  };
  return { ...(await importOriginal()), Server };
});
test('mocks', () => {
  expect(() => make().tool.mock.calls[0][3]({}, {})).toThrow('Nobody');
  expect(makePlain().setRequestHandler).toHaveBeenCalledWith(ListToolsRequestSchema, expect.any(Function));
});
`,
};

test('fake servers, fake contexts and mocks of modules that became one still work', () => {
  const cwd = layOut(migrate(spelledOut(PROJECT)).files);
  const args = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', '--maxWorkers=1', '--reporter=json'];
  const report = JSON.parse(execFileSync(process.execPath, args, { cwd, encoding: 'utf8' }));
  expect(report).toMatchObject({ success: true, numPassedTests: 2 });
});

test('a Jest mock keeps the exports that it left alone', () => {
  const after = moved({ 'a.test.ts': `jest.mock('@1/types.js', () => ({ McpError: Error }));\n` });
  expect(after['a.test.ts']).toBe(`jest.mock('@server', () => ({
  ...jest.requireActual<object>('@server'),
  ProtocolError: Error,
}));
`);
});

test('Jest is told how to find the files of the runtime', () => {
  const after = moved({
    'package.json': manifest({ jest: { preset: 'ts-jest' } }, { zod: '^3.25.0' }),
    'jest.config.cjs': `module.exports = { moduleNameMapper: { '^(.+)/own\\\\.js$': '$1/own.ts' } };\n`,
    'src/index.ts': `${PROJECT['src/tools.js']}import './own.js';\n`,
  });
  expect(JSON.parse(after['package.json']).jest.moduleNameMapper).toEqual({ '^(\\.{1,2}/.*)\\.js$': '$1' });
  expect(after['jest.config.cjs']).toContain(String.raw`'$1/own.ts', '^(\\.{1,2}/.*)\\.js$': '$1' }`);
});

test('a fake that is typed as a server keeps its old method in that type', () => {
  const fake = `import type { McpServer } from '@1/server/mcp.js';
import { addTools } from '../src/tools.js';
const server = { tool: jest.fn() } as unknown as McpServer;
addTools(server);
expect(server.tool).toHaveBeenCalled();
`;
  const after = moved({ 'src/tools.ts': PROJECT['src/tools.js'], 'test/a.test.ts': fake })['test/a.test.ts'];
  expect(after).toContain(`{ tool: jest.fn(), registerTool: forwardTo('tool') } as unknown as McpServer & FakeServer`);
  expect(after).toContain('expect(server.tool)');
});

test("Sinon's stub of a server keeps the old methods", () => {
  const stubbed = `import sinon from 'sinon';
import { McpServer } from '@1/server/mcp.js';
export const server: sinon.SinonStubbedInstance<McpServer> = sinon.createStubInstance(McpServer);
server.tool.returns(undefined);
`;
  const after = moved({ 'src/tools.ts': PROJECT['src/tools.js'], 'src/stubs.ts': stubbed })['src/stubs.ts'];
  expect(after).toContain(
    '<McpServer & FakeServer> = withOldStubs(sinon.createStubInstance(McpServer), () => sinon.stub())',
  );
  expect(after).toContain('server.tool.returns');
});

test('a test on zod 3 does not hold back a source that is on zod/v4', () => {
  const after = moved({
    'package.json': manifest({}, { zod: '^3.25.76' }),
    'src/index.ts': `import { z } from 'zod/v4';\n${SERVER}server.tool('a', { b: z.string() }, ({ b }) => b);\n`,
    'test/a.test.ts': `import { z } from 'zod';\nz.string().parse('a');\n`,
  });
  expect(JSON.parse(after['package.json']).dependencies.zod).toBe('^4.2.0');
  expect(after['src/index.ts']).toContain('{ inputSchema: { b: z.string() } }');
  expect(after['test/a.test.ts']).toContain(`from 'zod/v3'`);
});

test("helpers that wrap a server leave a test's mock of it alone", async () => {
  const helpers = ['live-handlers', 'prompt-arguments', 'change-notifications', 'tool-errors'];
  const modules = await Promise.all(helpers.map((name) => import(`../../runtime/compat/${name}.ts`)));
  const { withLiveHandlers, withListedArguments, withDeclared, withToolErrorResults } = Object.assign({}, ...modules);
  const mock = Object.freeze({ registerTool() {} });
  for (const wrap of [withLiveHandlers, withListedArguments, withDeclared, withToolErrorResults]) {
    expect(wrap(mock)).toBe(mock);
  }
});

test.each([
  ['({ setRequestHandler: vi.fn((schema, run) => all.set(READ, run)) });', 'schema', '.shape.method.value'],
  ['({ setRequestHandler(schema, run) { all[READ] = run; } });', 'schema', '?._def?.shape()?.method?._def.value'],
  ['fake.setNotificationHandler.mockImplementation((schema) => READ);', 'schema', '.properties.method.const'],
  [`fake.setRequestHandler.mock.calls.find((call) => READ === 'tools/list');`, 'call[0]', '.method'],
  [`fake.setRequestHandler.mock.calls.find(([schema]) => READ.endsWith('list'));`, 'schema', '.shape.method.value'],
])('a fake gets the method in place of its schema: %s', (code, schema, path) => {
  const other = `requests.find((request) => request.method);\n`;
  const text = `${code.replace('READ', schema + path)}\n${other}`;
  const after = moved({ 'src/index.ts': SERVER, 'test/a.test.js': text, 'test/b.test.ts': text });
  expect(after['test/a.test.js']).toBe(`${code.replace('READ', schema)}\n${other}`);
  expect(after['test/b.test.ts']).toContain(code.replace('READ', `String(${schema})`));
});
