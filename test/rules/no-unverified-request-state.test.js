import { expect, test } from 'vitest';
import { serverWith } from '../client/servers.js';
import { findings } from '../support/project.js';

const ID = 'no-unverified-request-state';
const reading = (code, options) =>
  serverWith(`server.setRequestHandler('tools/call', async (request, ctx) => { ${code} });`, 'stdio', options);

test.for([
  'const { path } = JSON.parse(ctx.mcpReq.requestState() ?? "{}"); await remove(path);',
  "if (ctx.mcpReq.requestState() === 'confirmed') await drop();",
  'const { requestState } = ctx.mcpReq; const state = requestState(); if (state) await remove(state.path);',
])('flags %s', (code) => {
  expect(findings(ID, reading(code))).toMatchObject([{ line: 6, blocks: 1 }]);
  expect(findings(ID, reading(code, '{ requestState: { verify: codec.verify } }'))).toEqual([]);
});

test.for([
  'const state = await codec.verify(ctx.mcpReq.requestState(), ctx); await remove(state.path);',
  'const raw = ctx.mcpReq.requestState(); if (raw === undefined) return ask(); verifySignature(raw); use(raw);',
  'const job = pending.get(ctx.mcpReq.requestState());',
])('accepts %s', (code) => {
  expect(findings(ID, reading(code))).toEqual([]);
});
