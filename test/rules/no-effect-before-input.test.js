import { expect, test } from 'vitest';
import { edited, project, tool } from '../asks/support.js';
import { findings, migrate } from '../support/project.js';

const check = (files, options) => findings('no-effect-before-input', files, options);

test('leaves an effect in a replayable handler to a person', () => {
  expect(check(edited('write(); await ask();'))).toMatchObject([
    {
      message: expect.stringContaining('`fs.appendFileSync()` has an effect'),
      remedy: expect.stringContaining('`once`'),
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
