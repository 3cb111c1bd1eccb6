// A stdio server written against the wire, for the habits that no SDK has. Its argument is JSON: see the defaults.
const { appendFileSync, existsSync, writeFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const {
  revisions = ['2025-06-18'],
  onDiscover = 'refuse',
  delay = 0,
  slowUnlessExists,
  log,
  logsReplies = false,
  name = 'wire',
  pages = [[]],
  pidFile,
  methodsFile,
  stubborn = false,
  mute = false,
  listError,
  endlessProgress = false,
} = JSON.parse(process.argv[2] ?? '{}');

const modern = revisions.filter((revision) => revision >= '2026-07-28');
const legacy = revisions.filter((revision) => revision < '2026-07-28');
const capabilities = { tools: {}, extensions: { 'com.example/ui': {} } };
const serverInfo = { name, version: '1' };
const notFound = { error: { code: -32601, message: 'Method not found' } };
const unsupported = { error: { code: -32022, message: 'Unsupported', data: { supported: revisions } } };

function discover() {
  if (modern.includes('2026-07-28')) return { result: { supportedVersions: modern, capabilities } };
  if (modern.length > 0) return unsupported;
  if (onDiscover === 'exit') process.exit(1);
  return { refuse: notFound, ignore: undefined, garble: { result: 7 }, empty: { result: {} } }[onDiscover];
}

function answer({ method, params }) {
  if (method === 'server/discover') return discover();
  if (method === 'ping') return { result: {} };
  if (method === 'tools/list' && listError) return { error: { code: listError, message: 'No list today' } };
  if (method === 'tools/list') {
    const page = Number(params?.cursor ?? 0);
    const tools = pages[page].map((tool) => ({ name: tool, inputSchema: { type: 'object' } }));
    return { result: { tools, nextCursor: page + 1 < pages.length ? String(page + 1) : undefined } };
  }
  if (method === 'tools/call' && endlessProgress) {
    const notice = { method: 'notifications/progress', params: { ...params._meta, progress: 1 } };
    setInterval(() => console.log(JSON.stringify({ jsonrpc: '2.0', ...notice })), 100);
  }
  if (method === 'tools/call') return undefined;
  if (method !== 'initialize') return notFound;
  if (legacy.length === 0) return unsupported;
  const protocolVersion = legacy.includes(params.protocolVersion) ? params.protocolVersion : legacy[0];
  return { result: { protocolVersion, capabilities, serverInfo } };
}

function serve() {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const request = JSON.parse(line);
    if (methodsFile) appendFileSync(methodsFile, `${request.method}\n`);
    const reply = 'id' in request && !mute && answer(request);
    if (!reply) return;
    const isModern = request.params?._meta?.['io.modelcontextprotocol/protocolVersion'];
    if (isModern && reply.result?.constructor === Object && modern.length > 0) {
      Object.assign(reply.result, { resultType: 'complete', ttlMs: 0, cacheScope: 'private' });
    }
    const text = JSON.stringify({ jsonrpc: '2.0', id: request.id, ...reply });
    console.log(logsReplies ? `sending ${text}\n${text}` : text);
  });
}

if (stubborn) {
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => {});
  setTimeout(() => {}, 120_000);
}
if (pidFile) appendFileSync(pidFile, `${process.pid}\n`);
if (log) console.log(log);
const isFirstStart = slowUnlessExists && !existsSync(slowUnlessExists);
if (isFirstStart) writeFileSync(slowUnlessExists, '');
setTimeout(serve, isFirstStart ? 120_000 : delay);
