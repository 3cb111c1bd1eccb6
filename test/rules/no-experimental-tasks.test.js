import { expect, test } from 'vitest';
import { SERVER, spelledOut } from '../sdk/support.js';
import { findings } from '../support/project.js';

const linesIn = (text) => findings('no-experimental-tasks', spelledOut(SERVER + text)).map(({ line }) => line);

test.each([
  `import { InMemoryTaskStore } from '@1/experimental/tasks/stores/in-memory.js';`,
  `server.experimental.tasks.registerToolTask('a', {}, {});`,
  `new McpServer({ name: 'b', version: '1' }, { taskStore: {} });`,
  `server.tool('a', ({ taskStore }) => taskStore);`,
  `import { GetTaskRequestSchema as S } from '@1/types.js'; server.server.setRequestHandler(S, () => ({}));`,
])('reports %s', (text) => {
  expect(linesIn(text)).toEqual([3]);
});

test.each([
  `server.tool('a', { taskId: {} }, ({ taskId }) => taskId);`,
  `const settings = { experimental: { tasks: [] } }; settings.experimental.tasks;`,
  `import type { Task } from '@1/types.js';`,
])('accepts %s', (text) => {
  expect(linesIn(text)).toEqual([]);
});
