import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { serverWith } from '../client/servers.js';
import { findings } from '../support/project.js';

/** Whether the SDK's client keeps a tool with this schema. */
async function isKept(inputSchema) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const server = new Server({ name: 's', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: [{ name: 'query', inputSchema }] }));
  serveStdio(() => server, { transport: far });
  const client = new Client({ name: 'c', version: '1' }, { versionNegotiation: { mode: 'auto' }, logger: {} });
  await client.connect(near);
  const { tools } = await client.listTools();
  await client.close();
  return tools.length === 1;
}

const header = (name) => `'x-mcp-header': ${JSON.stringify(name)}`;
const json = (properties) => `{ type: 'object', properties: { ${properties} } }`;
const zod = (shape) => `z.toJSONSchema(z.object({ ${shape} }))`;
const META = `meta({ ${header('A')} })`;

test.for([
  [json(`a: { type: 'string', ${header('Region')} }`), true],
  [json(`items: { type: 'integer', ${header('Count')} }`), true],
  [json(`a: ${json(`b: { type: 'boolean', ${header('B')} }`)}`), true],
  [json(`a: { type: 'string', ${header('')} }`), false],
  [json(`a: { type: 'string', ${header('My Region')} }`), false],
  [json(`a: { type: 'string', ${header(true)} }`), false],
  [json(`a: { type: 'number', ${header('A')} }`), false],
  [json(`a: { type: ['string', 'null'], ${header('A')} }`), false],
  [json(`a: { enum: ['x'], ${header('A')} }`), false],
  [json(`a: { type: 'array', items: { type: 'string', ${header('A')} } }`), false],
  [json(`a: { anyOf: [${json(`b: { type: 'string', ${header('B')} }`)}] }`), false],
  [json(`a: { type: 'string', ${header('Id')} }, b: ${json(`c: { type: 'string', ${header('ID')} }`)}`), false],
  [`{ type: 'object', ${header('A')} }`, false],
  [zod(`a: z.string().min(1).${META}.optional()`), true],
  [zod(`a: z.number().int().positive().${META}`), true],
  [zod(`a: z.number().${META}`), false],
  [zod(`a: z.string().nullable().${META}`), false],
  [zod(`a: z.array(z.object({ b: z.string().${META} }))`), false],
  [zod(`a: z.string().${META}, b: z.boolean().${META}`), false],
])('agrees with the SDK on %s', async ([schema, isValid]) => {
  expect(await isKept(new Function('z', `return ${schema}`)(z))).toBe(isValid);
  const found = findings('valid-header-parameter', serverWith(`export const inputSchema = ${schema};`));
  expect(found).toMatchObject(isValid ? [] : [{ line: 6, blocks: 1 }]);
});

test('two tools may use one name', () => {
  const schema = json(`a: { type: 'string', ${header('Region')} }`);
  expect(findings('valid-header-parameter', serverWith(`export const schemas = [${schema}, ${schema}];`))).toEqual([]);
});
