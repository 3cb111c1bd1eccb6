import { readdirSync, readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { connectStdio } from '../../runtime/stdio/connect.js';
import { missingMembers, privateMembers } from '../../scripts/runtime/sdk-members.mjs';
import { INFO, pipe } from './harness.js';

test('the installed SDK has every private member that the runtime uses', () => {
  expect(privateMembers()).toContain('_negotiatedProtocolVersion');
  expect(missingMembers(process.cwd())).toEqual([]);
});

test("the server's files use no other", () => {
  const files = readdirSync('runtime', { recursive: true }).filter((name) => /^(?!.*client|compat).*\.ts$/.test(name));
  const used = files.flatMap((name) => readFileSync(`runtime/${name}`, 'utf8').match(/(?<=[.'])_[a-z]\w+/g) ?? []);
  expect(used.filter((name) => name !== '_meta' && !privateMembers().includes(name))).toEqual([]);
});

test('a server does not start on an SDK that lacks one', async () => {
  const server = new McpServer(INFO);
  delete server.server._jsonSchemaValidator;
  await expect(connectStdio(server, pipe().far)).rejects.toThrow('needs _jsonSchemaValidator');
});
