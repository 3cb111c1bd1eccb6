// Starts the tickets server, `before` or `after` its migration: on TICKETS_PORT if that is set, and otherwise on stdio.
import { createServer } from 'node:http';
import { bothLanes, legacyWithSessions } from './http.js';

const isMigrated = process.argv[2] === 'after';
const { build } = await import(isMigrated ? './tickets-after.js' : './tickets-before.js');

if (process.env.TICKETS_PORT) {
  const handler = await (isMigrated ? bothLanes : legacyWithSessions)(build);
  createServer(handler).listen(process.env.TICKETS_PORT, '127.0.0.1');
} else if (isMigrated) {
  const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
  serveStdio(build, { legacy: process.env.FAULT === 'modern-only' ? 'reject' : 'serve' });
} else {
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  await build().connect(new StdioServerTransport());
}
