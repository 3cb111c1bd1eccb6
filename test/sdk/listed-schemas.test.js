import { expect, test } from 'vitest';
import { behavesAsBefore, calling, serverProject } from './behaviour.js';
import { movedText, SERVER } from './support.js';

const MADE = `const server = new McpServer({ name: 'a', version: '1' });`;
const afterMoving = (code) => movedText(`import { z } from 'zod';\n${SERVER}${code}\n`, 'a.js');

test.each([true, false])('an input that is no object lists no fields, and still checks (typed: %s)', async (typed) => {
  const body = `${MADE}
const Day = z.object({ day: z.coerce.date() });
let checks = 0;
const config = { inputSchema: z.union([Day, z.object({ id: z.number() })]) };
server.registerTool('union', config, async (args) => text(Object.keys(args)));
server.registerTool('piped', { inputSchema: z.object({ a: z.string() }).transform(({ a }) => a.length) }, async (length) => text(length));
server.registerTool('both', { inputSchema: z.intersection(Day, z.object({ b: z.string() })) }, async ({ b }) => text(b));
server.tool('checked', { a: z.string().refine(async () => ++checks) }, async () => text(checks));`;
  const calls = calling(['union', { id: 1 }], 'union', ['piped', { a: 'abc' }], ['checked', { a: 'a' }]);
  const { seen } = await behavesAsBefore(serverProject(body, { typed }), async (client) => {
    const { tools } = await client.listTools();
    return [
      tools.map(({ inputSchema: { properties, anyOf, allOf } }) => ({ properties, anyOf, allOf })),
      await calls(client),
    ];
  });
  expect(seen[1]).toEqual(['id', 'failed', '3', '1']);
});

test('an object schema is left as it is', () => {
  const code = `server.registerTool('a', { inputSchema: z.object({}).strict().refine(Boolean).describe('a') }, () => ({}));`;
  expect(afterMoving(code)).toContain(code);
});

test.each(['^3.25.0', '^4.2.0'])("a prompt's arguments are listed as before, with zod %s", async (zod) => {
  const body = `import { completable } from '@1/server/completable.js';\n${MADE}
const shared = z.string().describe('Shared');
const say = (args: object) => ({ messages: [{ role: 'user' as const, content: text(JSON.stringify(args)).content[0] }] });
server.prompt('plan', {
  tone: z.string().default('dry'),
  inner: z.string().describe('Inner').optional(),
  day: z.coerce.date().optional(),
  city: completable(z.string(), () => ['Oslo']),
  first: shared,
  second: shared,
}, (args) => say(args));`;
  const { seen } = await behavesAsBefore(serverProject(body, { typed: true, zod }), async (client) => [
    (await client.listPrompts()).prompts[0].arguments,
    await calling(['/plan', { city: 'a', first: 'b', second: 'c' }])(client),
    (await client.complete({ ref: { type: 'ref/prompt', name: 'plan' }, argument: { name: 'city', value: '' } }))
      .completion.values,
  ]);
  expect(seen[2]).toEqual(['Oslo']);
});

test.each([
  `server.prompt('a', 'About', () => ({}));`,
  `server.prompt('a', { b: z.string().min(1).describe('B'), c: z.enum(['c']).optional().describe('C') }, () => ({}));`,
  `server.registerPrompt('a', { argsSchema: { b: z.string().optional() } }, () => ({}));`,
])('plain arguments need no helper: %s', (code) => {
  expect(afterMoving(code)).not.toContain('mcp-runtime');
});
