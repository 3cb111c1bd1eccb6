// What happens as a session ends, or beside its POST requests.
import { FILES, nodeHttp, REFUSE } from './parts.js';

const leaving = (verb, code) =>
  `${FILES} app.${verb}('/mcp', async (q, s) => { const t = transports.get(q.get('mcp-session-id')!); if (!t) return void s.sendStatus(404); ${code} await t.handleRequest(q, s); });`;
const TIMERS = {
  top: `${FILES} export const timers = new Set<any>();`,
  tool: `timers.add(setTimeout(() => fs.appendFileSync('a', 'x'), 50));`,
};
const JOB = `async function job(signal: AbortSignal) { await fetch('/a', { signal }); }`;

// prettier-ignore
export const blocked = [
  ['closing clears the timers of a tool', {}, { ...TIMERS, setup: 'server.server.onclose = () => timers.forEach(clearTimeout);' }],
  ['the transport’s closing clears each timer of a tool', { top: `import { timers } from './server.js';`, connected: 'created.onclose = () => { for (const each of timers) clearInterval(each); };' }, TIMERS],
  ['closing aborts a job', {}, { top: JOB, setup: 'const stop = new AbortController(); server.server.onclose = () => stop.abort();', tool: 'void job(stop.signal);' }],
  ['closing aborts a signal that a job has', {}, { top: JOB, setup: 'const stop = new AbortController(); const { signal } = stop; server.server.onclose = () => stop.abort();', tool: 'job(signal).catch(console.error);' }],
  ['closing sets a flag that a job polls', {}, { top: FILES, setup: `let gone = false; server.server.onclose = () => { gone = true; }; const job = async () => { await fetch('/a'); if (!gone) fs.appendFileSync('a', 'x'); };`, tool: 'void job();' }],
  ['a write on DELETE', { top: leaving('delete', `await fetch('/bye', { method: 'POST' });`) }],
  ['a write on GET', { top: leaving('get', `fs.appendFileSync('online', 'x');`) }],
  ['a write on DELETE, in one route for all', { top: leaving('all', `if (q.method === 'DELETE') fs.rmSync('draft');`) }],
  ['a write before DELETE closes the transport', { top: leaving('delete', `fs.rmSync('draft');`).replace('t.handleRequest(q, s)', 't.close(); s.end()') }],
  ['data of handlers that DELETE drops', { top: `import { carts } from './server.js';` + leaving('delete', `carts.delete(q.get('x-user'));`) }, { top: 'export const carts = new Map<unknown, number>();', answer: `carts.get('ann')` }],
  ['a switch that only opening looks at', { top: `const state = { open: true }; app.post('/drain', (q, s) => { state.open = false; s.end(); });`, fresh: `if (!state.open) ${REFUSE}` }],
];

// prettier-ignore
export const harmless = [
  ['a write on another path of the same listener', nodeHttp(FILES, `if (q.method === 'GET' && q.url === '/callback') { fs.writeFileSync('token', 'x'); return void r.end(); }`)],
  ['closing clears timers in a session alone', { top: `import { timers } from './server.js';`, connected: 'created.onclose = () => { if (created.sessionId) timers.forEach(clearTimeout); };' }, TIMERS],
  ['closing aborts what a tool waits for', {}, { top: JOB, setup: 'const stop = new AbortController(); server.server.onclose = () => stop.abort();', tool: 'await job(stop.signal);' }],
  ['a log and the books on DELETE', { top: `const seen = new Map<unknown, number>();` + leaving('delete', `console.log('bye'); seen.delete(q.get('mcp-session-id'));`) }],
  ['a heartbeat on GET', { top: leaving('get', `const beat = setInterval(() => s.write(': ping\\\\n\\\\n'), 1000); s.on('close', () => clearInterval(beat));`) }],
  ['a cap beside a route that ends sessions', { top: `app.post('/kick', (q, s) => { transports.delete(q.body.id); s.end(); });`, fresh: `if (transports.size > 9) return void res.status(503).end();` }],
  ['a count of sessions in a log line', { top: 'let opened = 0;', fresh: 'console.log(`session ${++opened}`);' }],
  ['a factory that is the whole of module.exports', { top: `const make = require('./make.cjs');`, args: 'make()' }, { params: 'v: any', answer: 'v' }, { 'src/make.cjs': `module.exports = function () { return 'a'; };` }],
];
