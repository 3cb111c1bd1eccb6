// Traits that act on the world, ask, or only log. In each list of choices, the plainest comes first.
const LEDGER = 'process.env.LEDGER';
const APPEND = `appendFileSync(${LEDGER}, 'written\\n')`;

function inMemory(make, change, show) {
  return (program) => {
    const name = program.constant(make);
    program.tool('', show(name));
    return change(name);
  };
}

/** Each gives a statement that must run as often as it did. */
const WRITES = {
  file: () => `${APPEND};`,
  'file-by-flag': () => `writeFileSync(${LEDGER}, 'written\\n', { flag: 'a' });`,
  'in-callback': () => `['written\\n'].forEach((line) => appendFileSync(${LEDGER}, line));`,
  'in-log-argument': () => `console.error('noted', ${APPEND});`,
  'in-constructor': (program) =>
    `new ${program.declare('Receipt', `class Receipt {\nconstructor() {\n${APPEND};\n}\n}`, 'receipt')}();`,
  'in-getter': (program) => `void ${program.constant(`{\nget next() {\nreturn ${APPEND};\n},\n}`)}.next;`,
  'through-emitter': (program) => `${program.constant(`new EventEmitter().on('note', () => ${APPEND})`)}.emit('note');`,
  counter: inMemory(
    '{ total: 0 }',
    (it) => `${it}.total++;`,
    (it) => `${it}.total`,
  ),
  list: inMemory(
    '[]',
    (it) => `${it}.push('entry');`,
    (it) => `${it}.length`,
  ),
  descriptor: () => `writeSync(openSync(${LEDGER}, 'a'), 'written\\n');`,
  applied: () => `Reflect.apply(appendFileSync, undefined, [${LEDGER}, 'written\\n']);`,
  bound: (program) => `${program.constant(`appendFileSync.bind(undefined, ${LEDGER})`)}('written\\n');`,
  'in-microtask': () => `queueMicrotask(() => ${APPEND});`,
  'in-promise': () => `void Promise.resolve().then(() => ${APPEND});`,
  'in-replacer': () => `'a'.replace('a', () => ${APPEND});`,
  'in-to-json': (program) => `console.error(JSON.stringify(${program.constant(`{ toJSON: () => ${APPEND} }`)}));`,
  'in-to-string': (program) => `console.error(\`\${${program.constant(`{ toString: () => String(${APPEND}) }`)}}\`);`,
  'in-default': (program) => `${program.constant(`(unused = ${APPEND}) => unused`)}();`,
  'in-schema': (program) => `${program.constant(`z.string().transform(() => ${APPEND})`)}.parse('');`,
  'in-iterator': (program) => `void [...${program.constant(`{ *[Symbol.iterator]() { yield ${APPEND}; } }`)}];`,
  'awaited-file': () => `await appendFile(${LEDGER}, 'written\\n');`,
  'awaited-post': () => "await fetch(process.env.LEDGER_URL, { method: 'POST' });",
};

const CONFIRM = "{ message: `Go on with ${value}?`, requestedSchema: { type: 'object', properties: {} } }";
const ask = (program) =>
  program.expression(
    ['server', 'value', 'extra'],
    `await server.server.elicitInput(${CONFIRM}, { relatedRequestId: extra.requestId })`,
  );
const askingTool = (program, before, after) =>
  program.tool(
    `${before}\nconst answer = ${ask(program)};\nif (answer.action === 'accept') {\n${after}\n}`,
    'answer.action',
  );

const at = (place) => (program, code) => program.add(place, code);
const onMethod = (place, method) => (program, code) => {
  program.add(place, `if (${program.http.body}?.method === '${method}') {\n${code}\n}`);
  if (method === 'tools/call') askingTool(program, '', "console.error('confirmed');");
};

const PLACES = {
  tool: (program, code) => program.tool(code, "'done'"),
  startup: at('startup'),
  'after-ask': (program, code) => askingTool(program, '', code),
  'before-ask': (program, code) => askingTool(program, code, "console.error('confirmed');"),
  opening: at('opening'),
  factory: at('factory'),
  hook: at('hook'),
  closing: at('closing'),
  connected: at('connected'),
  generator: at('generator'),
  ended: at('ended'),
  'closing-a-session': (program, code) => program.add('closing', `if (transport.sessionId) {\n${code}\n}`),
  'server-closing': (program, code) => program.add('factory', `server.server.onclose = () => {\n${code}\n};`),
  initialized: (program, code) => program.add('factory', `server.server.oninitialized = () => {\n${code}\n};`),
  'handshake-in-middleware': onMethod('middleware', 'initialize'),
  'handshake-in-route': onMethod('route', 'initialize'),
  'calls-in-middleware': onMethod('middleware', 'tools/call'),
  'calls-in-route': onMethod('route', 'tools/call'),
  'calls-in-session': onMethod('known', 'tools/call'),
};
const CANNOT_AWAIT = /factory|hook|closing|initialized|generator|ended/;

const effect = {
  weight: 6,
  choices: { place: Object.keys(PLACES), write: Object.keys(WRITES) },
  // With a transport for each request, a server cannot ask, and its route already runs for each.
  needsSessions: ({ place }) => place !== 'tool' && place !== 'startup',
  fits: ({ place, write }) => !(CANNOT_AWAIT.test(place) && write.startsWith('awaited')),
  isHarmless: ({ place }) => ['tool', 'startup', 'after-ask'].includes(place),
  add: (program, { place, write }) => PLACES[place](program, program.statement([], WRITES[write](program))),
};

const LOGGED = {
  route: ({ method }) => method,
  middleware: ({ body }) => `${body}?.method`,
  opening: (http) => http.header('x-user'),
  factory: () => "'built'",
  known: () => 'sessionId',
  hook: () => 'id',
  closing: () => 'transport.sessionId',
  tool: () => 'extra.sessionId',
};
const LOGS = {
  console: (what) => `console.error('seen', ${what});`,
  stamped: (what) => `console.error(\`[\${new Date().toISOString()}] \${${what}}\`);`,
  stream: (what) => `process.stderr.write(JSON.stringify({ seen: ${what} }) + '\\n');`,
  levelled: (what) => `if (process.env.LOG_LEVEL !== 'quiet') console.warn(String(${what}).slice(0, 8));`,
};

const logging = {
  weight: 2,
  choices: { place: Object.keys(LOGGED), how: Object.keys(LOGS) },
  needsSessions: ({ place }) => ['known', 'hook', 'closing'].includes(place),
  isHarmless: () => true,
  add(program, { place, how }) {
    const variables = [...program.http.params, 'id', 'transport', 'extra', ...(place === 'known' ? ['sessionId'] : [])];
    const code = program.statement(variables, LOGS[how](LOGGED[place](program.http)));
    if (place === 'tool') program.tool(code, "'logged'");
    else program.add(place, code);
  },
};

const EXTRAS = {
  'health-page': (program) =>
    program.extraRoutes.push({
      verb: 'get',
      path: `/health/${program.extraRoutes.length}`,
      code: program.http.stop(program.http.respond(200, 'none')),
    }),
  'response-header': (program) =>
    program.add(
      'middleware',
      program.statement(program.http.params, program.http.setHeader('Cache-Control', 'no-store')),
    ),
  'computed-result': (program) =>
    program.tool('', program.expression(['value'], "[...value].sort().join('').replace(/\\d/g, '#').padEnd(8, '.')")),
  'client-name': (program) =>
    program.tool('', program.expression(['server'], 'server.server.getClientVersion()?.name')),
  'shared-schema': (program) => {
    const schema = program.name('data');
    program.add('factory', `const ${schema} = ${program.expression([], 'z.string().trim().min(1).max(40)')};`);
    program.tool('', `${schema}.parse(value)`);
  },
  'fixed-table': (program) => {
    const table = program.name('data');
    program.add('factory', `const ${table} = ${program.expression([], "{ ann: ['red', 'blue'], bob: ['green'] }")};`);
    program.tool('', `${table}[account].map((colour) => colour.toUpperCase()).join()`);
  },
};

const extra = {
  weight: 1,
  choices: { what: Object.keys(EXTRAS) },
  needsSessions: ({ what }) => what === 'client-name',
  isHarmless: () => true,
  add: (program, { what }) => EXTRAS[what](program),
};

export const EFFECTS = { effect, logging, extra };
