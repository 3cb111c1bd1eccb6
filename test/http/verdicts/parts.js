// What the tables in this folder are made of. A row has a name, the parts of `sessionProject`'s route or a whole route,
// the parts of its server, and any other files.
export const FILES = `import fs from 'node:fs';`;
export const REFUSE = `return void res.status(401).end();`;
export const CHECK = `q.get('x-key') === 's' ? n() : s.sendStatus(401)`;

export const ASK = `await server.server.elicitInput({ message: 'ok?', requestedSchema: { type: 'object', properties: {} } });`;
const IMPORTS = `import { randomUUID } from 'node:crypto';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import { build } from './server.js';
const sessions = new Map<string, any>();
`;
const open = (transport, args = '') =>
  `const t: any = new ${transport}({ sessionIdGenerator: randomUUID, onsessioninitialized: (id) => { sessions.set(id, t); } }); await build(${args}).connect(t);`;

export const hono = (middleware, args) =>
  IMPORTS +
  `import { Hono } from 'hono'; const app = new Hono<any>(); ${middleware}
app.all('/mcp', async (c) => { const s = sessions.get(c.req.header('mcp-session-id')!); if (s) return s.handleRequest(c.req.raw); ${open('WebStandardStreamableHTTPServerTransport', args)} return t.handleRequest(c.req.raw); }); export default app;`;

export const fastify = (middleware, args, options = '{}') =>
  IMPORTS +
  `import Fastify from 'fastify'; const app = Fastify(); ${middleware}
app.post('/mcp', ${options}, async (q: any, r) => { r.hijack(); const s = sessions.get(q.headers['mcp-session-id']); if (s) return s.handleRequest(q.raw, r.raw, q.body); ${open('StreamableHTTPServerTransport', args)} return t.handleRequest(q.raw, r.raw, q.body); }); app.listen();`;

export const koa = (middleware) =>
  IMPORTS +
  `import Koa from 'koa'; const app = new Koa(); ${middleware}
app.use(async (c: any) => { c.respond = false; const s = sessions.get(c.get('mcp-session-id')); if (s) return s.handleRequest(c.req, c.res, c.request.body); ${open('StreamableHTTPServerTransport')} return t.handleRequest(c.req, c.res, c.request.body); }); app.listen();`;

export const nodeHttp = (top, first, args) =>
  IMPORTS +
  `import http from 'node:http'; ${top}
const srv = http.createServer(async (q, r) => { ${first} const s = sessions.get(q.headers['mcp-session-id'] as string); if (s) return s.handleRequest(q, r); ${open('StreamableHTTPServerTransport', args)} return t.handleRequest(q, r); }); srv.listen();`;

export const SHOWS_ARGUMENT = { params: 'v: any', answer: 'v' };
