// Finds the private members that the runtime's two sdk-internals files name, and that an installed SDK lacks.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const FILES = ['sdk-internals.ts', 'client/sdk-internals.ts'];

export function privateMembers() {
  const texts = FILES.map((name) => readFileSync(new URL(`../../runtime/${name}`, import.meta.url), 'utf8'));
  return [...new Set(texts.join('\n').match(/(?<![\w$])_[a-z]\w+/g))];
}

/** `folder` is one from which the SDK's packages can be loaded. */
export function missingMembers(folder) {
  const load = (name) => createRequire(join(folder, 'package.json'))(`@modelcontextprotocol/${name}`);
  const info = { name: 'sample', version: '1' };
  const samples = [
    new (load('server').Server)(info),
    new (load('server').McpServer)(info),
    new (load('server').WebStandardStreamableHTTPServerTransport)(),
    new (load('server/stdio').StdioServerTransport)(),
    new (load('node').NodeStreamableHTTPServerTransport)(),
    new (load('client').Client)(info),
  ];
  return privateMembers().filter((name) => !samples.some((sample) => name in sample));
}
