import { expect, test } from 'vitest';
import { edited, project, tool } from '../asks/support.js';
import { findings, migrate } from '../support/project.js';

const check = (files, options) => findings('no-effect-before-input', files, options);

test('leaves an effect in a replayable handler to a person', () => {
  expect(check(edited('write(); await ask();'))).toMatchObject([
    {
      message: expect.stringContaining('`fs.appendFileSync()` has an effect'),
      remedy: expect.stringContaining('`once('),
    },
  ]);
});

test('flags a clock read, which the migration records', () => {
  const files = edited('await ask(Date.now());');
  expect(check(files)).toMatchObject([{ remedy: undefined }]);
  expect(check(migrate(files).files)).toEqual([]);
});

test.each(["once('write', write); await ask();", 'await ask(); write();'])('accepts %s', (body) => {
  expect(check(edited(body))).toEqual([]);
});

test('flags an effect that every round of a hand-written handler runs', () => {
  const handWritten = (body) => project(`import { inputRequired } from '@modelcontextprotocol/server';${tool(body)}`);
  expect(check(handWritten('write(); if (!args.id) return inputRequired({});'))).toHaveLength(1);
  expect(check(handWritten('if (!args.id) { write(); return inputRequired({}); } write();'))).toEqual([]);
});

test("flags a change to the handler's own data that a replay would skip", () => {
  expect(check(edited("let size; once('size', () => (size = write())); await ask(size);"))).toMatchObject([
    { message: expect.stringContaining('which a replay skips') },
  ]);
});

test.each([
  "once('account', () => use(args.id));",
  "await once('account', async () => { process.env.ACCOUNT = args.id; });",
])("blocks a write to the process's state in %s", (call) => {
  const files = edited(`${call} await ask();`, 'let account; function use(name) { account = name; }');
  expect(check(files)).toMatchObject([{ message: expect.stringContaining('own state inside `once`'), blocks: 1 }]);
});

test('reports an effect before a call of a replayable function, but not one in a held branch', () => {
  const above = `const confirm = replayable(() => ask());
    server.registerTool('other', {}, async ({ held }) => {
      if (held) { fs.rmSync('held'); return ask(); }
      fs.rmSync('twice');
      return confirm();
    });`;
  const files = edited('await ask();', above);
  const line = files['src/index.ts'].split('\n').findIndex((each) => each.includes("'twice'")) + 1;
  expect(check(files)).toMatchObject([{ line, blocks: 1 }]);
});
