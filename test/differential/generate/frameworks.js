// How each framework spells the same things. `params` are the variables that a helper needs to read or answer a request.
// `skip` leaves a middleware early, and `mount` makes a function of its parameters and code.
const PORT = 'Number(process.env.PORT)';
const NODE_TRANSPORT = 'StreamableHTTPServerTransport';
const lines = (parts) => parts.flat().join('\n');

const express = {
  dependencies: { express: '^5.1.0' },
  transport: NODE_TRANSPORT,
  params: ['req', 'res'],
  body: 'req.body',
  method: 'req.method',
  nodeRequest: 'req',
  headers: 'req.headers',
  header: (name) => `req.headers['${name}']`,
  setHeader: (name, value) => `res.setHeader('${name}', '${value}');`,
  respond: (status, error) => `res.status(${status}).json({ error: '${error}' })`,
  stop: (response) => `${response};\nreturn;`,
  setLocal: (name, value) => `res.locals.${name} = ${value};`,
  local: (name) => `res.locals.${name}`,
  handle: (transport) => `await ${transport}.handleRequest(req, res, req.body);`,
  onEnd: (code) => `res.on('close', () => {\n${code}\n});`,
  skip: 'return next();',
  app: ({ middleware, routes, mount, isNested }) => {
    const owner = isNested ? 'router' : 'app';
    return lines([
      'const app = express();\napp.use(express.json());',
      isNested ? 'const router = express.Router();\napp.use(router);' : '',
      middleware.map((code) => `${owner}.use(${mount('req, res, next', `${code}\nnext();`)});`),
      routes.map(({ verb, path, code }) => `${owner}.${verb}('${path}', ${mount('req, res', code)});`),
      `app.listen(${PORT}, '127.0.0.1');`,
    ]);
  },
};

const node = {
  ...express,
  dependencies: {},
  params: ['req', 'res', 'body'],
  body: 'body',
  respond: (status, error) => `res.writeHead(${status}).end('${error}')`,
  setLocal: (name, value) => `req.${name} = ${value};`,
  local: (name) => `req.${name}`,
  handle: (transport) => `await ${transport}.handleRequest(req, res, body);`,
  skip: undefined,
  app: ({ middleware, routes, mount }) => {
    const matches = ({ verb, path }) =>
      `req.url === '${path}'${verb === 'all' ? '' : ` && req.method === '${verb.toUpperCase()}'`}`;
    const dispatch = lines([
      "const body = req.method === 'POST' ? await json(req) : undefined;",
      middleware,
      routes.map((route) => `if (${matches(route)}) {\n${route.code}\nreturn;\n}`),
      'res.writeHead(405).end();',
    ]);
    const listener = mount('req, res', `try {\n${dispatch}\n} catch {\nres.writeHead(500).end();\n}`);
    return `createServer(${listener}).listen(${PORT}, '127.0.0.1');`;
  },
};

const fastify = {
  dependencies: { fastify: '^5.0.0' },
  transport: NODE_TRANSPORT,
  params: ['request', 'reply'],
  body: 'request.body',
  method: 'request.method',
  nodeRequest: 'request.raw',
  headers: 'request.headers',
  header: (name) => `request.headers['${name}']`,
  setHeader: (name, value) => `reply.raw.setHeader('${name}', '${value}');`,
  respond: (status, error) => `reply.code(${status}).send({ error: '${error}' })`,
  stop: (response) => `return ${response};`,
  setLocal: (name, value) => `request.${name} = ${value};`,
  local: (name) => `request.${name}`,
  handle: (transport) => `reply.hijack();\nawait ${transport}.handleRequest(request.raw, reply.raw, request.body);`,
  onEnd: (code) => `reply.raw.on('close', () => {\n${code}\n});`,
  skip: 'return;',
  app: ({ middleware, routes, mount, isNested }) => {
    const owner = isNested ? 'scope' : 'app';
    const setUp = lines([
      middleware.map((code) => `${owner}.addHook('preHandler', ${mount('request, reply', code)});`),
      routes.map(({ verb, path, code }) => `${owner}.${verb}('${path}', ${mount('request, reply', code)});`),
    ]);
    return lines([
      'const app = Fastify();',
      isNested ? `app.register(async (scope) => {\n${setUp}\n});` : setUp,
      `await app.listen({ port: ${PORT}, host: '127.0.0.1' });`,
    ]);
  },
};

const withBody = (code) =>
  /\bbody\b/.test(code) ? `const body = c.req.method === 'POST' ? await c.req.json() : undefined;\n${code}` : code;

const hono = {
  dependencies: { '@hono/node-server': '^2.0.0', hono: '^4.0.0' },
  transport: `WebStandard${NODE_TRANSPORT}`,
  params: ['c', 'body'],
  body: 'body',
  method: 'c.req.method',
  headers: 'c.req.header()',
  header: (name) => `c.req.header('${name}')`,
  setHeader: (name, value) => `c.header('${name}', '${value}');`,
  respond: (status, error) => `c.json({ error: '${error}' }, ${status})`,
  stop: (response) => `return ${response};`,
  setLocal: (name, value) => `c.set('${name}', ${value});`,
  local: (name) => `c.get('${name}')`,
  handle: (transport) => `return ${transport}.handleRequest(c.req.raw, { parsedBody: body });`,
  onEnd: () => '',
  skip: 'return next();',
  app: ({ middleware, routes, mount, isNested }) => {
    const owner = isNested ? 'api' : 'app';
    return lines([
      'const app = new Hono();',
      isNested ? 'const api = new Hono();' : '',
      middleware.map((code) => `app.use(${mount('c, next', `${withBody(code)}\nawait next();`)});`),
      routes.map(({ verb, path, code }) => `${owner}.${verb}('${path}', ${mount('c', withBody(code))});`),
      isNested ? "app.route('/', api);" : '',
      // Other programs run in the same process, and need the real Request and Response.
      `serve({ fetch: app.fetch, port: ${PORT}, hostname: '127.0.0.1', overrideGlobalObjects: false });`,
    ]);
  },
};

export const FRAMEWORKS = { express, node, hono, fastify };
