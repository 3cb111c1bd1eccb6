import { describe, expect, test } from 'vitest';
import { Facts } from '../../analysis/flow/facts.js';
import { DEFAULT_LIMITS, LOWEST_LIMITS } from '../../analysis/flow/limits.js';
import { LOST } from '../../analysis/flow/values.js';
import { openProject } from '../../analysis/project/project.js';
import { Review } from '../../rules/review.js';
import { layOut } from '../support/project.js';

const SERVER = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
const mcp = new McpServer({ name: 'a', version: '1' });
await mcp.connect(new StdioServerTransport());\n`;
/** Not a plain `return`, so its callers' values are merged. */
const BUSY = `function busy(value) { const same = value; return same; }
busy('text'); busy({}); busy({}); busy({}); busy({});\n`;

const factsOf = (code, limits) =>
  new Facts(openProject([layOut(typeof code === 'string' ? SERVER + code : code)]), limits);
const valuesNamed = (facts, name) => facts.valuesOf(facts.files[0].identifiersNamed(name).at(-1));
const blockersOf = (code, limits) => {
  const review = new Review(factsOf(code, limits));
  return review.blockersOf(review.entries[0]).map(({ messageId }) => messageId);
};

describe('a helper gives each caller its own argument back', () => {
  test.each([
    'function pass(value) { if (!value) throw new Error(); return value; }',
    'const pass = <T>(value: unknown): T => value as T;',
    'const pass = async (value, fallback) => (await value) ?? fallback;',
  ])('%s', (helper) => {
    const facts = factsOf(`${helper} pass({ other: 1 }); const got = pass({ mine: 1 });`);
    expect(valuesNamed(facts, 'got').map(({ fields }) => [...fields.keys()])).toEqual([['mine']]);
  });

  test('and what it assigns to the parameter', () => {
    const facts = factsOf('function pass(value) { value ??= { fallback: 1 }; return value; } const got = pass({});');
    expect(valuesNamed(facts, 'got').filter(({ kind }) => kind === 'object')).toHaveLength(2);
  });

  test('or its declared type, where nothing is seen to arrive', () => {
    const facts = factsOf('const asServer = (value) => value as McpServer; asServer(injected).server.ping();');
    expect(facts.sdkCalls(/\.ping$/)).toHaveLength(1);
  });
});

describe('a full cell', () => {
  const code = `${BUSY}const read = {}, unread = {}, given = {}, stored = {}, apart = {};
    const state = { read, unread }; const got = busy(state); got.read.count++; got.run(given); got.kept = stored;`;

  test('holds LOST, and what can be got at through that is lost', () => {
    const facts = factsOf(code, LOWEST_LIMITS);
    const lost = ['state', 'read', 'unread', 'given', 'stored', 'apart'].filter((name) => {
      return facts.flow.isLost(valuesNamed(facts, name)[0]);
    });
    expect(valuesNamed(facts, 'got')).toContain(LOST);
    expect(lost).toEqual(['state', 'read', 'given', 'stored']);
  });

  test('takes far more than an ordinary program has', () => {
    expect(factsOf(`${'busy({});'.repeat(500)}${code}`).flow.lostValues.size).toBe(0);
  });
});

describe('an entry point blocks where it depends on', () => {
  const ask = "mcp.server.elicitInput({ message: 'Sure?', requestedSchema: { type: 'object', properties: {} } })";

  test.each([
    ['a lost server', "busy({ app: { mcp } }).app.mcp.tool('a', () => {});", 'sdkObjectLost'],
    [
      'a lost context',
      "mcp.tool('a', (extra) => { const { signal } = busy({ call: { extra } }).call.extra; });",
      'sdkObjectLost',
    ],
    ['a lost handler', "mcp.tool('a', busy({ run: (extra) => extra.signal }).run);", 'sdkObjectLost'],
    [
      'a lost function that asks',
      `const confirm = () => ${ask}; mcp.tool('a', () => confirm()); mcp.tool('b', () => busy({ confirm }).confirm());`,
      'askLost',
    ],
  ])('%s', (_name, code, messageId) => {
    expect(blockersOf(BUSY + code, LOWEST_LIMITS)).toContain(messageId);
    expect(blockersOf(BUSY + code, DEFAULT_LIMITS)).not.toContain(messageId);
  });

  test('a spent budget', () => {
    const facts = factsOf('', { ...DEFAULT_LIMITS, stepsPerNode: 0 });
    expect(facts.flow.isComplete).toBe(false);
    expect(new Review(facts).blockers).toMatchObject([{ messageId: 'analysisUnfinished', pinsPackage: true }]);
  });

  test('nothing that is lost apart from MCP', () => {
    expect(blockersOf(`${BUSY}busy({ a: {} }).a.signal; mcp.tool('a', () => {});`, LOWEST_LIMITS)).toEqual([]);
  });
});

test('a program that serves HTTP is read whole, whatever its size, and code that nothing loads is not', () => {
  const files = {
    'src/app.ts': "import express from 'express'; export const app = express();",
    'src/guard.ts': "import { app } from './app.js'; app.use((req, res, next) => next());",
    'src/route.ts': `import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
      import { app } from './app.js'; app.post('/mcp', () => new StreamableHTTPServerTransport({}));`,
    'src/main.ts': "import './guard.js'; import './route.js';",
    'middleware.ts': "export default (request) => request.body.method === 'initialize';",
    'src/unrelated.ts': 'export const unrelated = 1;',
  };
  const read = [...factsOf(files, LOWEST_LIMITS).flow.files].map(({ name }) => name);
  expect(Object.keys(files).filter((name) => !read.includes(name))).toEqual(['src/unrelated.ts']);
});
