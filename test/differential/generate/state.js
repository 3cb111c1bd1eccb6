// Traits that keep data. In each list of choices, the plainest comes first.
import { SHAPES, TALLY } from './shapes.js';

const keyedBy =
  (keyOf, container = 'new Map()') =>
  (program, make) => {
    const [all, key, own] = [program.constant(container), keyOf(program), program.name('data')];
    return [own, `if (!${all}.has(${key})) ${all}.set(${key}, ${make});\nconst ${own} = ${all}.get(${key});`];
  };

function madeIn(program, place, make) {
  const name = program.name('data');
  program.add(place, `const ${name} = ${make};`);
  return name;
}

/** Where the data lives. Each gives its name in the tool, and the code that gets it there. */
const HOMES = {
  module: (program, make) => [program.constant(make), ''],
  call: (program, make) => {
    const name = program.name('data');
    return [name, `const ${name} = ${make};`];
  },
  'by-user': keyedBy(() => "extra.requestInfo.headers['x-user']"),
  'by-user-of-route': keyedBy((program) => program.passToFactory(program.http.header('x-user'))),
  'by-argument': keyedBy(() => 'account'),
  factory: (program, make) => [madeIn(program, 'factory', make), ''],
  route: (program, make) => [program.passToFactory(madeIn(program, 'opening', make)), ''],
  argument: (program, make) => [program.passToFactory(make), ''],
  'on-server': (program, make) => {
    const name = program.name('data');
    return [name, `const ${name} = (server.${name} ??= ${make});`];
  },
  'made-late': (program, make) => {
    const name = program.name('data');
    program.add('factory', `let ${name};`);
    return [name, `${name} ??= ${make};`];
  },
  'on-opening-request': (program, make) => {
    const [holder, name] = [program.passToFactory(program.http.params[0]), program.name('data')];
    return [name, `const ${name} = (${holder}.${name} ??= ${make});`];
  },
  'behind-function': (program, make) => {
    const [getter, name] = [madeIn(program, 'factory', `((kept) => () => kept)(${make})`), program.name('data')];
    return [name, `const ${name} = ${getter}();`];
  },
  'on-function': (program, make) => {
    const [owner, name] = [madeIn(program, 'factory', '() => {}'), program.name('data')];
    return [name, `const ${name} = (${owner}.kept ??= ${make});`];
  },
  'by-low-level-server': keyedBy(() => 'server.server', 'new WeakMap()'),
  'by-transport': keyedBy(() => 'server.server.transport', 'new WeakMap()'),
  'by-own-object': keyedBy((program) => madeIn(program, 'factory', '{}')),
  'by-hashed-session': keyedBy(() => "createHash('sha1').update(String(extra.sessionId)).digest('hex')"),
  'by-session-of-copy': keyedBy(() => '({ ...extra }).sessionId'),
  'by-session': keyedBy(() => 'extra.sessionId'),
  'by-session-text': keyedBy(() => "`user:${extra.sessionId ?? 'none'}`"),
  'by-session-header': keyedBy(() => "extra.requestInfo.headers['mcp-session-id']"),
  'by-session-of-transport': keyedBy(() => 'server.server.transport.sessionId'),
  'by-server': keyedBy(() => 'server', 'new WeakMap()'),
  'by-own-id': keyedBy((program) => madeIn(program, 'factory', 'randomUUID()')),
  'by-symbol': keyedBy((program) => madeIn(program, 'factory', "Symbol('session')")),
  'reset-on-opening': (program, make) => {
    const [all, own] = [program.constant('new Map()'), program.name('data')];
    program.add('opening', `${all}.set(${program.http.header('x-user')}, ${make});`);
    return [own, `const ${own} = ${all}.get(extra.requestInfo.headers['x-user']);`];
  },
  'dropped-on-closing': (program, make) => {
    const [all, own] = [program.constant('{}'), program.name('data')];
    program.add('closing', `delete ${all}[${program.http.header('x-user')}];`);
    return [own, `const ${own} = (${all}[extra.requestInfo.headers['x-user']] ??= ${make});`];
  },
};
const OUTLIVES_SESSIONS = ['module', 'call', 'by-user', 'by-user-of-route', 'by-argument'];

const data = {
  weight: 7,
  choices: { home: Object.keys(HOMES), shape: Object.keys(SHAPES), made: ['here', 'wrapped'] },
  needsSessions: ({ home }) => !OUTLIVES_SESSIONS.includes(home) && home !== 'factory',
  isHarmless: ({ home }, { route }) => OUTLIVES_SESSIONS.includes(home) || route === 'stateless',
  add(program, { home, shape, made }) {
    const { make, change, show } = SHAPES[shape];
    if (make.includes('Tally')) program.declare('Tally', TALLY, 'tally');
    const [name, fetching] = HOMES[home](program, made === 'wrapped' ? program.expression([], make) : make);
    const variables = [name, 'value', 'account'];
    const changing = change(name) && program.statement(variables, change(name));
    program.tool(`${fetching}\n${changing}`, changing ? show(name) : program.expression(variables, show(name)));
  },
};

/** What the server keeps of the moment when it was built. Results number each `id:…`, so only sameness counts. */
const SNAPSHOTS = {
  constant: () => "'a b'.replace(' ', '-').toUpperCase()",
  environment: () => "(process.env.REGION ?? 'eu').trim().split(',').map((part) => part.toLowerCase())",
  header: ({ http }) => `${http.header('x-user')} ?? 'guest'`,
  uuid: () => '`id:${randomUUID()}`',
  random: () => '`id:${Math.random()}`',
  clock: () => '`id:${performance.now()}`',
  serial: (program) => `\`id:\${${program.constant('{ last: 0 }')}.last++}\``,
  'client-name': ({ http }) => `${http.body}?.params?.clientInfo?.name`,
  'shared-value': (program) => {
    const shared = program.constant("{ stage: 'start' }");
    program.tool(`${shared}.stage = value;`, "'set'");
    return `${shared}.stage`;
  },
  'shared-copy': (program) => {
    const shared = program.constant('[]');
    program.tool(`${shared}.push(value);`, "'added'");
    return `[...${shared}]`;
  },
  file: (program) => {
    program.tool('appendFileSync(process.env.LEDGER, `${value}\\n`);', "'written'");
    return "readFileSync(process.env.LEDGER, 'utf8').length";
  },
};
const STEADY = ['constant', 'environment', 'header'];

const snapshot = {
  weight: 3,
  choices: { of: Object.keys(SNAPSHOTS), place: ['opening', 'factory'] },
  needsSessions: ({ of }) => !STEADY.includes(of),
  isHarmless: ({ of }) => STEADY.includes(of),
  add(program, { of, place }) {
    const value = program.expression(program.http.params, SNAPSHOTS[of](program));
    const inFactory = place === 'factory' && of !== 'header' && of !== 'client-name';
    program.tool('', inFactory ? madeIn(program, 'factory', value) : program.passToFactory(value));
  },
};

const AUTH_PLACES = ['middleware', 'route', 'known', 'hook', 'opening'];

/** The route tells the handlers who is calling. */
const identity = {
  weight: 2,
  choices: { place: AUTH_PLACES, through: ['auth-info', 'shared-object'] },
  needsSessions: ({ place }) => AUTH_PLACES.indexOf(place) > 1,
  fits: ({ through }, { framework }) => through !== 'auth-info' || framework !== 'hono',
  isHarmless: ({ place, through }) => AUTH_PLACES.indexOf(place) <= 1 && through === 'auth-info',
  add(program, { place, through }) {
    const { params, header, nodeRequest } = program.http;
    const user = `${header('x-user')} ?? 'guest'`;
    const shared = through === 'shared-object' && program.constant('{}');
    const setting = shared
      ? `${shared}.user = ${user};`
      : `${nodeRequest}.auth = { token: '', clientId: ${user}, scopes: [] };`;
    program.add(place, program.statement(params, setting));
    program.tool('', shared ? `${shared}.user` : 'extra.authInfo?.clientId');
  },
};

/** A call changes the session's own server, or reads what only a session has. */
const SERVER_CHANGES = {
  variable: (program) => {
    const name = program.name('data');
    program.add('factory', `let ${name} = '';`);
    program.tool(`${name} += value;`, name);
  },
  parameter: (program) => {
    const name = program.passToFactory('0');
    program.tool('', `++${name}`);
  },
  'enabled-tool': (program) => {
    const tool = madeIn(program, 'factory', "server.registerTool('hidden', {}, async () => ({ content: [] }))");
    program.add('factory', `${tool}.disable();`);
    program.tool(program.statement([tool], `${tool}.enable();`), "'enabled'");
  },
  'new-tool': (program) =>
    program.tool(
      program.statement(['server', 'value'], 'server.registerTool(value, {}, async () => ({ content: [] }));'),
      "'added'",
    ),
  'user-on-transport': (program) => {
    program.add('connected', `transport.user = ${program.http.header('x-user')};`);
    program.tool('', program.expression(['extra'], `${program.store.get('extra.sessionId')}?.user`));
  },
  'set-when-ready': (program) => {
    const holder = madeIn(program, 'factory', '{}');
    const setting = program.statement(['server', holder], `${holder}.client = server.server.getClientVersion().name;`);
    program.add('factory', `server.server.oninitialized = () => {\n${setting}\n};`);
    program.tool('', `${holder}.client`);
  },
  'session-id': (program) => program.tool('', program.expression(['extra'], '`id:${extra.sessionId}`')),
};

const serverChange = {
  weight: 2,
  choices: { how: Object.keys(SERVER_CHANGES) },
  needsSessions: () => true,
  isHarmless: () => false,
  add: (program, { how }) => SERVER_CHANGES[how](program),
};

export const STATE = { data, snapshot, identity, serverChange };
