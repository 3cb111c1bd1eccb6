import { expect, test } from 'vitest';
import { review } from '../support/project.js';
import { blockersIn, sessionProject } from './samples.js';
import frameworks from './verdicts/frameworks.js';
import harmless from './verdicts/harmless.js';
import harmlessServers from './verdicts/harmless-servers.js';
import * as layouts from './verdicts/layouts.js';
import routes from './verdicts/routes.js';
import servers from './verdicts/servers.js';

function messagesOf([, route, server, files]) {
  const isWhole = typeof route === 'string';
  const project = {
    ...sessionProject(isWhole ? {} : route, server),
    ...(isWhole && { 'src/index.ts': route }),
    ...files,
  };
  const result = review(project, { singleProcess: true });
  expect(result.entries).not.toEqual([]);
  return blockersIn(result).map(({ message }) => message);
}

const named = (rows) => rows.map((row) => [row[0], row]);

test.each(named([...routes, ...servers, ...frameworks, ...layouts.blocked]))('blocks: %s', (_name, row) => {
  expect(messagesOf(row)).not.toEqual([]);
});

test.each(named([...harmless, ...harmlessServers, ...layouts.harmless]))('passes: %s', (_name, row) => {
  expect(messagesOf(row)).toEqual([]);
});
