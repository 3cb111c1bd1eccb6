import { expect, test } from 'vitest';
import { migrate, review } from '../support/project.js';
import { blockersIn, sessionProject } from './samples.js';
import frameworks from './verdicts/frameworks.js';
import harmless from './verdicts/harmless.js';
import harmlessServers from './verdicts/harmless-servers.js';
import * as indirect from './verdicts/indirect.js';
import * as layouts from './verdicts/layouts.js';
import * as madeUp from './verdicts/made-up.js';
import routes from './verdicts/routes.js';
import servers from './verdicts/servers.js';

const OPTIONS = { singleProcess: true };

function filesOf([, route, server, files]) {
  const isWhole = typeof route === 'string';
  return { ...sessionProject(isWhole ? {} : route, server), ...(isWhole && { 'src/index.ts': route }), ...files };
}

const messagesOf = (result) => blockersIn(result).map(({ message }) => message);
const named = (rows) => rows.map((row) => [row[0], row]);

test.each(named([...routes, ...servers, ...frameworks, ...layouts.blocked, ...indirect.blocked, ...madeUp.blocked]))(
  'blocks: %s',
  (_name, row) => {
    expect(messagesOf(review(filesOf(row), OPTIONS))).not.toEqual([]);
  },
);

test.each(named([...harmless, ...harmlessServers, ...layouts.harmless, ...indirect.harmless, ...madeUp.harmless]))(
  'passes, and does once migrated: %s',
  (_name, row) => {
    const first = migrate(filesOf(row), OPTIONS);
    expect(first.review.entries).not.toEqual([]);
    expect(messagesOf(first.review)).toEqual([]);
    expect(messagesOf(review(first.files, OPTIONS))).toEqual([]);
  },
);
