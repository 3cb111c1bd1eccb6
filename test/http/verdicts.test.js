import { expect, test } from 'vitest';
import { migrate, review } from '../support/project.js';
import { blockersIn, sessionProject } from './samples.js';
import frameworks from './verdicts/frameworks.js';
import harmless from './verdicts/harmless.js';
import harmlessServers from './verdicts/harmless-servers.js';
import * as indirect from './verdicts/indirect.js';
import * as layouts from './verdicts/layouts.js';
import * as leaving from './verdicts/leaving.js';
import * as madeUp from './verdicts/made-up.js';
import routes from './verdicts/routes.js';
import servers from './verdicts/servers.js';

const TOPICS = [layouts, indirect, leaving, madeUp];
const OPTIONS = { singleProcess: true };

function filesOf([, route, server, files]) {
  const isWhole = typeof route === 'string';
  return { ...sessionProject(isWhole ? {} : route, server), ...(isWhole && { 'src/index.ts': route }), ...files };
}

const messagesOf = (result) => blockersIn(result).map(({ message }) => message);
const named = (rows) => rows.map((row) => [row[0], row]);

test.each(named([...routes, ...servers, ...frameworks, ...TOPICS.flatMap((topic) => topic.blocked)]))(
  'blocks: %s',
  (_name, row) => {
    expect(messagesOf(review(filesOf(row), OPTIONS))).not.toEqual([]);
  },
);

test.each(named([...harmless, ...harmlessServers, ...TOPICS.flatMap((topic) => topic.harmless)]))(
  'passes, and does once migrated: %s',
  (_name, row) => {
    const first = migrate(filesOf(row), OPTIONS);
    expect(first.review.entries).not.toEqual([]);
    expect(messagesOf(first.review)).toEqual([]);
    expect(messagesOf(review(first.files, OPTIONS))).toEqual([]);
  },
);

test('older clients keep a session whose end clears timers', () => {
  const row = leaving.harmless.find(([name]) => name === 'closing clears timers in a session alone');
  expect(migrate(filesOf(row), OPTIONS).files['src/index.ts']).toContain('transports.set(id, created)');
});
