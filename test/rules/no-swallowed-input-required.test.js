import { expect, test } from 'vitest';
import { ASK, edited, project, tool } from '../asks/support.js';
import { findings, migrate } from '../support/project.js';

const check = (files, options) => findings('no-swallowed-input-required', files, options);

test('flags a catch in a helper of a replayable handler, which the migration repairs', () => {
  const files = edited('await confirm();', 'async function confirm() { try { await ask(); } catch { write(); } }');
  expect(check(files)).toMatchObject([{ remedy: undefined }]);
  expect(check(migrate(files).files)).toEqual([]);
});

test.each([
  'await ask().catch(write);',
  'await Promise.allSettled([ask()]);',
  'try { await ask(); } catch ({ code }) {}',
])('leaves %s to a person', (body) => {
  expect(check(edited(body))).toMatchObject([{ remedy: expect.stringContaining('Remove `replayable`') }]);
});

test.each([
  'try { await ask(); } catch (error) { throw error; }',
  'try { return ask(); } catch {}',
  'await ask(); try { write(); } catch {}',
])('accepts %s', (body) => {
  expect(check(edited(body))).toEqual([]);
});

test('accepts any catch in a held handler', () => {
  expect(check(migrate(project(ASK + tool('write(); try { await ask(); } catch {}'))).files)).toEqual([]);
});
