import { expect, test } from 'vitest';
import { migrate } from '../support/project.js';

function wrappedBy(name, range, wrapper, { comment = '', others = {} } = {}) {
  const dependencies = { '@modelcontextprotocol/sdk': '^1.32.0', zod: '^4.2.0', [name]: range };
  return migrate({
    ...others,
    'package.json': JSON.stringify({ name: 'sample', type: 'module', dependencies }),
    'src/index.ts': `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as library from '${name}';
${comment}
const server = library.${wrapper}(new McpServer({ name: 'a', version: '1' }));
server.tool('ping', async () => ({ content: [] }));
await server.connect(new StdioServerTransport());
`,
  });
}

const ASSUMPTION = '// mcp-migrate-assume works-with-sdk-2: it only calls registerTool';

test.each(['^11.0.0', '^10.20.0', '10.48.0'])('Sentry %s moves with the server that it gives back', (range) => {
  const { review, files } = wrappedBy('@sentry/node', range, 'wrapMcpServerWithSentry');
  expect(review.blockers).toEqual([]);
  expect(files['src/index.ts']).toContain("server.registerTool('ping'");
});

test.each(['^9.40.0', '~10.47.0'])('Sentry %s is told which release works', (range) => {
  const { review } = wrappedBy('@sentry/node', range, 'wrapMcpServerWithSentry');
  expect(review.blockers.map(({ remedy }) => remedy)).toEqual(['Install `@sentry/node@10.48` or later.']);
});

test('an unknown library blocks whatever its name, until it is assumed to work', () => {
  const blocker = wrappedBy('watchful', '^1.0.0', 'watch').review.blockers.find(({ pinsPackage }) => pinsPackage);
  expect(blocker.assumption.kind).toBe('works-with-sdk-2');

  const { review, files } = wrappedBy('watchful', '^1.0.0', 'watch', { comment: ASSUMPTION });
  expect(review.blockers).toEqual([]);
  expect(files['src/index.ts']).toContain("server.registerTool('ping'");
});

test('no assumption lifts a library that is installed with SDK 1', () => {
  const manifest = JSON.stringify({ version: '1.0.0', peerDependencies: { '@modelcontextprotocol/sdk': '^1' } });
  const others = { 'node_modules/watchful/package.json': manifest };
  const { review } = wrappedBy('watchful', '^1.0.0', 'watch', { comment: ASSUMPTION, others });
  expect(review.blockers).toContainEqual(expect.objectContaining({ pinsPackage: true }));
});
