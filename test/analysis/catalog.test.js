// What the catalog says of a library's call, asked through the real analysis.
import { describe, expect, test } from 'vitest';
import { effectKindAt } from '../../analysis/effects/calls.js';
import { mutationAt } from '../../analysis/effects/mutation.js';
import { Facts } from '../../analysis/flow/facts.js';
import { openProject } from '../../analysis/project/project.js';
import { layOut } from '../support/project.js';

const SERVER = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
export const mcp = new McpServer({ name: 'a', version: '1' });
const text = JSON.parse('""');\n`;

/** The kind of each call that follows a `/*?*\/`. One that changes an object in memory gets ` change` after it. */
function kindsIn(source) {
  const facts = new Facts(openProject([layOut(SERVER + source)]));
  const file = facts.files.find(({ path }) => path.endsWith('index.ts'));
  const calls = [...file.nodesOf('CallExpression'), ...file.nodesOf('NewExpression')];
  return [...file.text.matchAll(/\/\*\?\*\//g)].map(({ index, 0: mark }) => {
    const [call] = calls.filter(({ start }) => start === index + mark.length).sort((a, b) => b.end - a.end);
    return effectKindAt(facts, call) + (mutationAt(facts, call) ? ' change' : '');
  });
}

/** A call of `lib` or `lib.name`, as it is written with each form of import. */
function inEachImportForm(module, call, id) {
  const from = (name) => call.replace('lib', name);
  const member = /\blib\.([\w$]+)/.exec(call);
  return [
    `import a${id} from '${module}'; /*?*/${from(`a${id}`)};`,
    `import * as b${id} from '${module}'; /*?*/${from(member ? `b${id}` : `b${id}.default`)};`,
    `const c${id} = require('${module}'); /*?*/${from(`c${id}`)};`,
    `import { ${member?.[1] ?? 'default'} as d${id} } from '${module}'; /*?*/${call.replace(member?.[0] ?? 'lib', `d${id}`)};`,
  ];
}

/** Each row: modules, then calls by the kind that they should have. */
const LIBRARIES = [
  [
    'axios',
    {
      read: [
        'lib.get(text)',
        "lib('/a')",
        "lib({ url: text, method: 'get' })",
        "lib.create().request({ method: 'GET' })",
      ],
      write: ['lib.create().put(text)'],
      unknown: ['lib.post(text)', 'lib(text)', "lib('/a', { method: 'post' })", "lib.create()('/a')"],
    },
  ],
  [
    'ky',
    {
      query: ['lib(text)', 'lib.create().get(text)'],
      pure: ['lib.get(text).json()'],
      unknown: ["lib(text, { method: 'post' })"],
    },
  ],
  ['got', { query: ["lib('/a')", 'lib.extend().get(text)'], unknown: ["lib('/a', { json: {} })", 'lib.stream(text)'] }],
  ['ofetch', { query: ['lib.ofetch(text)', 'lib.$fetch(text)'], unknown: ['lib.ofetch(text, { method: text })'] }],
  [
    'undici',
    {
      read: ['lib.fetch(text)'],
      query: ["lib.request('/a')"],
      unknown: ["lib.request('/a', { body: text })", 'lib.setGlobalDispatcher(text)'],
    },
  ],
  ['node-fetch cross-fetch', { query: ['lib(text)'], unknown: ["lib(text, { method: 'POST' })"] }],
  ['openapi-fetch', { query: ['lib().GET(text)'], unknown: ['lib().POST(text)'] }],
  ['proxy-agent', { setup: ['new lib.ProxyAgent()'] }],
  ['https-proxy-agent', { setup: ['new lib.HttpsProxyAgent(text)'] }],
  ['debug', { log: ["lib('a')(text)", "lib('a').extend('b')(text)"], unknown: ["lib.enable('*')"] }],
  [
    'pino',
    {
      setup: ["lib({ level: 'info' }, process.stderr)"],
      log: ['lib().child({}).info(text)'],
      unknown: ['lib({ transport: { target: text } })', "lib({}, 'a.log')", 'lib.destination(text)'],
    },
  ],
  [
    'winston',
    {
      setup: ['lib.format.json()', 'new lib.transports.Console()'],
      log: ['lib.createLogger().warn(text)'],
      unknown: ['new lib.transports.File({})', 'new lib.transports.Console({ handleExceptions: true })'],
    },
  ],
  [
    'bunyan',
    { setup: ['lib.createLogger({ name: text })'], unknown: ['lib.createLogger({ streams: [{ path: text }] })'] },
  ],
  ['loglevel log4js', { log: ['lib.getLogger(text).info(text)'] }],
  ['consola signale npmlog @apify/log', { log: ['lib.info(text)'] }],
  ['tslog', { log: ['new lib.Logger().info(text)'] }],
  [
    '@opentelemetry/api',
    {
      log: [
        'lib.trace.getTracer(text).startSpan(text).end()',
        'lib.context.with(text, () => 1)',
        'lib.metrics.getMeter(text).createCounter(text)',
      ],
      unknown: ['lib.trace.disable()', 'lib.propagation.inject(text, {})', 'lib.context.active().getValue(text)'],
    },
  ],
  ['@sentry/node', { log: ['lib.captureException(text)'], unknown: ['lib.init({})'] }],
  ['prom-client', { log: ['new lib.Counter({}).labels(text).inc()'], unknown: ['new lib.Counter({})'] }],
  [
    'zod zod/v4',
    {
      pure: ['lib.z.string().min(1)', 'lib.object({}).parse(text)'],
      unknown: ['lib.z.config({})', 'lib.string().register(text)'],
    },
  ],
  ['zod-to-json-schema', { pure: ['lib.zodToJsonSchema(text)'] }],
  ['valibot', { pure: ['lib.parse(text, text)'], unknown: ['lib.setGlobalConfig({})'] }],
  ['@sinclair/typebox', { pure: ['lib.Type.String()'], unknown: ['lib.FormatRegistry.Set(text)'] }],
  ['ajv', { setup: ['new lib()'], pure: ['new lib().compile({})(text)'], unknown: ['new lib().addSchema({})'] }],
  ['joi', { pure: ['lib.string().min(1).validate(text)'], unknown: ['lib.string().validateAsync(text)'] }],
  ['ajv-formats', { 'setup change': ['lib(text)'] }],
  ['jsonwebtoken', { pure: ['lib.verify(text, text)'], unknown: ['lib.sign({}, text)'] }],
  ['jose', { pure: ['lib.jwtVerify(text, text)'] }],
  ['chalk picocolors kleur ansi-colors', { pure: ['lib.red(text)'] }],
  ['ms dedent env-paths parse-github-url picomatch minimist', { pure: ['lib(text)'] }],
  ['qs cookie content-type tldts yaml json5 semver dotenv', { pure: ['lib.parse(text)'] }],
  ['yaml', { unknown: ['lib.parseDocument(text).setIn([], 1)'] }],
  ['csv-parse/sync', { pure: ['lib.parse(text)'] }],
  ['csv-parse', { unknown: ['lib.parse(text)'] }],
  ['glob', { read: ['lib.glob(text)'], unknown: ['lib.globStream(text)'] }],
  ['js-yaml', { pure: ['lib.load(text)'] }],
  ['mime', { pure: ['lib.getType(text)'], unknown: ['lib.load(text)', 'lib.define({})'] }],
  ['@toon-format/toon', { pure: ['lib.encode(text)'] }],
  ['turndown', { pure: ['new lib().turndown(text)'], 'setup change': ['new lib().keep(text)'] }],
  [
    'date-fns',
    {
      pure: ['lib.startOfDay(text)'],
      read: ['lib.startOfToday()', 'lib.isPast(text)'],
      unknown: ['lib.setDefaultOptions({})'],
    },
  ],
  ['uuid', { read: ['lib.v4()'], pure: ['lib.v5(text, text)'] }],
  ['nanoid', { read: ['lib.nanoid()'] }],
  ['dotenv', { setup: ['lib.config({ path: text })'], unknown: ['lib.config({ override: true })'] }],
  ['commander', { pure: ['lib.program.opts()'], unknown: ['lib.program.parse()'] }],
  [
    'lodash lodash-es',
    {
      pure: ['lib.uniq([])'],
      'pure change': ['lib.merge({}, text)'],
      unknown: ['lib.uniqueId()', 'lib.get(text, text).exec(text)'],
    },
  ],
  ['lru-cache', { pure: ['new lib.LRUCache({})'], unknown: ['new lib.LRUCache({}).get(text)'] }],
  ['cors helmet cookie-parser compression morgan pino-http', { setup: ['lib()'] }],
  ['express', { setup: ['lib.json()'] }],
  ['openai @anthropic-ai/sdk stripe', { setup: ['new lib(text)'], unknown: ['new lib(text).files.create({})'] }],
  ['octokit @octokit/rest', { setup: ['new lib.Octokit({})'] }],
  ['@notionhq/client', { setup: ['new lib.Client({})'] }],
  ['@slack/web-api', { setup: ['new lib.WebClient(text)'] }],
  ['@linear/sdk', { setup: ['new lib.LinearClient({})'] }],
  ['@pinecone-database/pinecone', { setup: ['new lib.Pinecone({})'] }],
  ['@line/bot-sdk', { setup: ['new lib.messagingApi.MessagingApiClient({})'] }],
  ['azure-devops-node-api', { setup: ['new lib.WebApi(text, text)'] }],
  ['apify-client', { setup: ['new lib.ApifyClient({})'] }],
  ['graphql-request', { 'setup change': ['new lib.GraphQLClient(text).setHeader(text, text)'] }],
  ['googleapis', { setup: ['lib.google.drive({})', 'new lib.google.auth.OAuth2()'] }],
  [
    'fs node:fs/promises fs-extra',
    { read: ['lib.readFile(text)'], query: ['lib.readFile(text, () => {})'], write: ['lib.rm(text)'] },
  ],
  [
    'node:crypto',
    {
      'pure change': ['lib.createHash(text).update(text).digest()'],
      read: ['lib.randomUUID()'],
      unknown: ['lib.createHash(text).pipe(text)'],
    },
  ],
  ['node:process', { read: ['lib.cwd()'], log: ['lib.stderr.write(text)'], write: ['lib.exit(1)'] }],
  [
    'node:url',
    { pure: ['lib.fileURLToPath(text)'], 'pure change': ['new lib.URL(text).searchParams.append(text, text)'] },
  ],
  ['node:buffer', { pure: ['lib.Buffer.from(text)'], 'pure change': ['lib.Buffer.from(text).write(text)'] }],
  ['node:string_decoder', { unknown: ['new lib.StringDecoder().write(text)'] }],
  ['node:util', { pure: ['lib.promisify(text)'], unknown: ['lib.promisify(text)()'] }],
  ['left-out', { unknown: ['lib(text)', 'lib.get(text)', 'new lib.Client()'] }],
];

describe('in each form of import', () => {
  test.each(LIBRARIES)('%s', (modules, callsByKind) => {
    const cases = modules
      .split(' ')
      .flatMap((module) =>
        Object.entries(callsByKind).flatMap(([kind, calls]) => calls.map((call) => ({ module, kind, call }))),
      )
      .flatMap(({ module, kind, call }, id) => inEachImportForm(module, call, id).map((line) => [line, kind]));
    const kinds = kindsIn(cases.map(([line]) => line).join('\n'));
    expect(cases.map(([line], index) => [line, kinds[index]])).toEqual(cases);
  });
});

const AXIOS = "import axios from 'axios'; const api = axios.create();";
const HONO = "import { Hono } from 'hono'; const app = new Hono();";
const EXPRESS = "import express from 'express'; const app = express();";
const STORE = "import { AsyncLocalStorage } from 'node:async_hooks'; const store = new AsyncLocalStorage();";

test.each([
  ['read', "const init = { method: 'GET', headers: {} }; init.headers.a = text; /*?*/fetch(text, init);"],
  ['unknown', "const init = { method: 'GET' }; if (text) init.method = 'DELETE'; /*?*/fetch(text, init);"],
  ['unknown', "const init = { method: 'GET' }; Object.assign(init, text); /*?*/fetch(text, init);"],
  ['unknown', "/*?*/fetch(text, { [text]: 'POST' });"],
  ['unknown', '/*?*/fetch(new Request(text, text).clone());'],
  ['unknown', `${HONO} app.all('/', (c) => /*?*/fetch(c.req.raw));`],
  ['unknown', '/*?*/new Response(text).body.pipeTo(text);'],
  [
    'read',
    `${AXIOS} api.interceptors.request.use((c) => { console.error(c.url); c.headers.set('a', text); return c; }); /*?*/api.get(text);`,
  ],
  ['unknown', `${AXIOS} api.interceptors.response.use(null, () => axios.post('/sign-in')); /*?*/api.get(text);`],
  [
    'unknown',
    "import ky from 'ky'; import { rmSync } from 'fs'; /*?*/ky.create({ hooks: { afterResponse: [() => rmSync(text)] } }).get(text);",
  ],
  ['unknown change', `${AXIOS} let cookie; /*?*/api.interceptors.response.use(({ headers }) => (cookie = headers.a));`],
  [
    'read',
    `${AXIOS} api.interceptors.request.use((c) => { c.headers.a = text.trim(); return c; }); /*?*/api.get(text);`,
  ],
  ['pure', '/*?*/mcp.server.getClientVersion();'],
  ['unknown', '/*?*/mcp.server.getTaskResult(text);'],
  ['read', '/*?*/new Intl.DateTimeFormat().formatToParts();'],
  ['pure', '/*?*/new Intl.DateTimeFormat().formatToParts(text);'],
  ['unknown change', 'const all = []; /*?*/Array.prototype.push.apply(all, text);'],
  ['unknown', "import db from 'left-out'; /*?*/Reflect.get({ db }, 'db').exec(text);"],
  ['unknown', `${STORE} import db from 'left-out'; store.run({ db }, () => /*?*/store.getStore().db.exec(text));`],
  ['unknown', `${HONO} app.post('/', (c) => /*?*/c.get('db').exec(text));`],
  ['pure', `${HONO} app.post('/', (c) => /*?*/c.req.header('a'));`],
  ['pure', `${EXPRESS} app.post('/', (req) => /*?*/req.get('a'));`],
  ['log', `${EXPRESS} app.post('/', (req) => /*?*/req.log.child({}).info(text));`],
  ['unknown', "import Fastify from 'fastify'; Fastify().register(async (app) => /*?*/app.query(text));"],
  [
    'log',
    "import { trace } from '@opentelemetry/api'; trace.getTracer('a').startActiveSpan('b', (span) => /*?*/span.end());",
  ],
])('%s: %s', (kind, source) => {
  expect(kindsIn(source)).toEqual([kind]);
});
