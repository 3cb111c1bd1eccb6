import { describe, expect, test } from 'vitest';
import { findings, lineOf, review } from '../support/project.js';

const project = (dependencies, source) => ({
  'package.json': JSON.stringify({ name: 'sample', type: 'module', dependencies }),
  'src/index.ts': source,
});
const linesOf = (id, files) => findings(id, files).map(({ line }) => line);

const FASTMCP = `import { FastMCP } from 'fastmcp';
const server = new FastMCP({ name: 'a', version: '1.0.0' });
const confirm = (context) => context.elicit({ message: 'Sure?' });
server.addTool({ name: 'drop', execute: async (args, context) => confirm(context) });
server.addTools([{ name: 'count', execute: async (args, { sessionId }) => counts.get(sessionId) }]);
server.on('connect', (event) => event.session.requestSampling({ messages: [] }));
server.addTool({ name: 'echo', execute: async (args) => args.elicit(args.sessionId) });
server.start({ transportType: 'httpStream' });
`;

describe('a framework with no release on SDK 2', () => {
  test('has its asks and session use listed', () => {
    const files = project({ fastmcp: '^4.0.0' }, FASTMCP);
    expect(linesOf('no-server-initiated-request', files)).toEqual([3, 6]);
    expect(linesOf('no-session-state', files)).toEqual([5, 6]);
  });

  test('has its entry point listed, which stays legacy', () => {
    const found = review(project({ fastmcp: '^4.0.0' }, FASTMCP));
    const entries = found.entries.map((entry) => [entry.kind, lineOf(entry.site), found.erasAfter(entry)]);
    expect(entries).toEqual([['http', 8, 'legacy']]);
    expect(found.blockers[0].message).toContain('no release that is known');
  });

  test('may ask through methods that a tool inherits', () => {
    const source = `import { MCPServer, MCPTool } from 'mcp-framework';
      export class Drop extends MCPTool {
        async execute() {
          await this.elicit('Sure?', {});
          return this.getRoots();
        }
      }
      await new MCPServer().start();`;
    const files = project({ 'mcp-framework': '^0.2.0' }, source);
    expect(linesOf('no-server-initiated-request', files)).toEqual([4, 5]);
    expect(review(files).entries.map(({ kind }) => kind)).toEqual(['stdio']);
  });
});

describe.each([
  [
    '@rekog/mcp-nest',
    ['^1.9.0', '^2.0.0'],
    `import { type Context, Tool } from '@rekog/mcp-nest';
     export class Tools {
       @Tool({}) drop(args: object, context: Context) { return context.mcpServer.server.elicitInput({}); }
     }`,
  ],
  [
    'xmcp',
    ['^0.6.0', '^1.1.0'],
    `import type { ToolExtraArguments } from 'xmcp';
     export default async function drop(args: object, extra: ToolExtraArguments) {
       return extra.elicit({});
     }`,
  ],
  [
    'mcp-use',
    ['^1.30.0'],
    `import { MCPServer } from 'mcp-use/server';
     const server = new MCPServer({});
     server.tool({ name: 'drop' }, (args, ctx) => ctx.elicit('Sure?'));`,
  ],
])('%s', (name, [old, current], source) => {
  test('is told which release to install, and has its asks listed', () => {
    const files = project({ [name]: old }, source);
    expect(findings('no-sdk-v1-import', files)[0].remedy).toMatch(new RegExp(`Install \`${name}@\\d\``));
    expect(linesOf('no-server-initiated-request', files)).toEqual([3]);
  });

  test.runIf(current)('still has its asks listed on that release', () => {
    const { blockers } = review(project({ [name]: current }, source));
    expect(blockers.filter(({ pinsPackage }) => pinsPackage)).toEqual([]);
    expect(blockers.map(({ remedy }) => remedy)).toEqual([expect.stringContaining('inputRequired')]);
  });
});
