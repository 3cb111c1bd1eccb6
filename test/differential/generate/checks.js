// Traits that refuse a caller. In each list of choices, the plainest comes first.
const SESSION_HEADER = 'mcp-session-id';

/** Which requests are checked. */
const SCOPES = {
  all: () => 'true',
  'tool-calls': ({ body }) => `${body}?.method === 'tools/call'`,
  posts: ({ method }) => `${method} === 'POST'`,
  handshake: ({ body }) => `isInitializeRequest(${body})`,
  'handshake-by-name': ({ body }) => `${body}?.method === 'initialize'`,
  'handshake-by-prefix': ({ body }) => `String(${body}?.method).startsWith('init')`,
  'handshake-by-pattern': ({ body }) => `/^initialize$/.test(${body}?.method)`,
  'handshake-by-params': ({ body }) => `Boolean(${body}?.params?.clientInfo)`,
  'handshake-by-text': ({ body }) => `JSON.stringify(${body} ?? {}).includes('"initialize"')`,
  'handshake-in-batch': ({ body }) => `[${body}].flat().some((message) => message?.method === 'initialize')`,
  'handshake-by-version-header': (http) => `!${http.header('mcp-protocol-version')}`,
  'end-of-handshake': ({ body }) => `${body}?.method === 'notifications/initialized'`,
  'listed-methods': ({ body }, program) =>
    `${program.constant("new Set(['initialize', 'ping'])")}.has(${body}?.method)`,
  'method-table': ({ body }, program) => `Boolean(${program.constant('{ initialize: true }')}[${body}?.method])`,
  'all-but-open-methods': ({ body }) => `!['tools/list', 'tools/call', 'server/discover'].includes(${body}?.method)`,
  'after-handshake': ({ body }) => `${body}?.method !== 'initialize'`,
  'with-session': (http) => `Boolean(${http.header(SESSION_HEADER)})`,
  'with-session-by-constant': (http, program) => {
    const name = program.constant("'Mcp-Session-Id'.toLowerCase()");
    return `${http.header('NAME').replace("'NAME'", name)} !== undefined`;
  },
  'known-session': (http, { store }) => `Boolean(${store.get(http.header(SESSION_HEADER))})`,
  'unknown-session': (http, { store }) => `!${store.get(http.header(SESSION_HEADER))}`,
  'handshake-destructured': ({ body }) => `(({ method } = {}) => method === 'initialize')(${body})`,
  'handshake-by-key': ({ body }) => `'capabilities' in (${body}?.params ?? {})`,
  'handshake-by-schema': ({ body }) => `InitializeRequestSchema.safeParse(${body}).success`,
  'handshake-by-own-schema': ({ body }) => `z.object({ method: z.literal('initialize') }).safeParse(${body}).success`,
  'handshake-by-values': ({ body }) => `Object.values(${body} ?? {}).includes('initialize')`,
  'handshake-in-copy': ({ body }) => `({ ...${body} }).method?.toUpperCase() === 'INITIALIZE'`,
  'handshake-by-version': ({ body }) => `typeof ${body}?.params?.protocolVersion === 'string'`,
  'methods-without-slash': ({ body }) => `${body}?.method?.split('/').length === 1`,
  notifications: ({ body }) => `${body} !== undefined && ${body}.id === undefined`,
  'older-revisions': (http) => `String(${http.header('mcp-protocol-version')}).startsWith('2025')`,
  'session-by-key': ({ headers }) => `'${SESSION_HEADER}' in ${headers}`,
  'session-among-names': ({ headers }) => `Object.keys(${headers}).some((name) => name.endsWith('session-id'))`,
  'session-destructured': ({ headers }) => `(({ '${SESSION_HEADER}': found }) => Boolean(found))(${headers})`,
  'session-in-copy': ({ headers }) => `new Map(Object.entries(${headers})).has('${SESSION_HEADER}')`,
  'without-session': (http) => `!${http.header(SESSION_HEADER)}`,
};
const EVERY_ERA = ['all', 'tool-calls', 'posts'];

/** Whether the `token` is bad. */
const TESTS = {
  missing: (token) => `!${token}`,
  prefix: (token) => `!${token}?.startsWith('Bearer ')`,
  list: (token, program) => `!${program.constant("new Set(['Bearer ann', 'Bearer bob'])")}.has(${token})`,
  environment: (token) => `!process.env.TOKENS.split(',').includes(${token})`,
};

const both = (scope, test) => (scope === 'true' ? test : `${scope} && ${test}`);
const refuseIf = ({ http }, condition) => `if (${condition}) {\n${http.stop(http.respond(401, 'Unauthorized'))}\n}`;
const throwIf = (condition) => `if (${condition}) throw new Error('Unauthorized');`;

/** The check is a library's call that throws. */
const byThrowing = (callOf) => (program, scope, test) =>
  program.statement(program.http.params, `if (${scope}) ${callOf(test)};`);

/** Each gives the code for the check's place. */
const FORMS = {
  condition: (program, scope, test) => refuseIf(program, program.expression(program.http.params, both(scope, test))),
  'scope-apart': (program, scope, test) =>
    `if (${program.expression(program.http.params, scope)}) {\n${refuseIf(program, test)}\n}`,
  throws: (program, scope, test) => program.statement(program.http.params, throwIf(both(scope, test))),
  'helper-responds': (program, scope, test) => {
    const { params, respond } = program.http;
    const response = program.name('data');
    const call = program.call(params, `if (!(${scope})) return;\nif (${test}) return ${respond(401, 'Unauthorized')};`);
    return `const ${response} = ${call};\nif (${response}) return ${response};`;
  },
  variable: (program, scope, test) => {
    const isRefused = program.name('data');
    return `let ${isRefused} = false;\nif (${scope}) ${isRefused} = ${test};\n${refuseIf(program, isRefused)}`;
  },
  switch: (program, scope, test) => `switch (${scope}) {\ncase true:\n${refuseIf(program, test)}\n}`,
  'flag-from-middleware': (program, scope, test) => {
    const { params, setLocal, local } = program.http;
    const flag = program.name('data');
    program.add('middleware', program.statement(params, setLocal(flag, scope)));
    return refuseIf(program, `${local(flag)} && ${test}`);
  },
  'skips-ahead': (program, scope, test) =>
    `if (!(${program.expression(program.http.params, scope)})) ${program.http.skip}\n${refuseIf(program, test)}`,
  caught: (program, scope, test) =>
    `try {\n${FORMS.throws(program, scope, test)}\n} catch {\n${program.http.stop(program.http.respond(401, 'Unauthorized'))}\n}`,
  awaited: (program, scope, test) =>
    refuseIf(program, program.expression(program.http.params, `(await Promise.resolve(${both(scope, test)}))`)),
  'rule-list': (program, scope, test) => {
    const params = program.http.params.join(', ');
    const rules = program.constant(`[{ applies: (${params}) => ${scope}, fails: (${params}) => ${test} }]`);
    return refuseIf(program, `${rules}.some((rule) => rule.applies(${params}) && rule.fails(${params}))`);
  },
  'fails-to-parse': byThrowing((test) => `JSON.parse(${test} ? '' : '{}')`),
  'fails-to-read': (program, scope, test) =>
    program.statement(
      program.http.params,
      `if (${scope}) console.error((${test} ? undefined : { name: 'known' }).name);`,
    ),
  asserts: byThrowing((test) => `strictEqual(${test}, false)`),
  'fails-to-validate': byThrowing((test) => `z.literal(false).parse(${test})`),
  'fails-to-compare': byThrowing((test) => `timingSafeEqual(Buffer.from(${test} ? '' : 'a'), Buffer.from('a'))`),
  'fails-to-open': byThrowing((test) => `readFileSync(${test} ? '' : process.env.LEDGER)`),
  'fails-to-decode': byThrowing((test) => `console.error(decodeURIComponent(${test} ? '%' : ''))`),
  rejects: byThrowing((test) => `await (${test} ? Promise.reject(new Error('Unauthorized')) : undefined)`),
  'picked-function': (program, scope, test) => {
    const decide = program.name('action');
    return `const ${decide} = ${scope} ? () => ${test} : () => false;\n${refuseIf(program, `${decide}()`)}`;
  },
};

const checkOnRequests = {
  weight: 5,
  choices: {
    scope: Object.keys(SCOPES),
    place: ['route', 'middleware'],
    form: Object.keys(FORMS),
    test: Object.keys(TESTS),
  },
  needsSessions: ({ scope }) => scope.endsWith('known-session'),
  fits: ({ form, place }, { framework }) => form !== 'skips-ahead' || (place === 'middleware' && framework !== 'node'),
  isHarmless: ({ scope }) => EVERY_ERA.includes(scope),
  add(program, { scope, place, form, test }) {
    const { http } = program;
    const isBad = TESTS[test](http.header('authorization'), program);
    program.add(place, FORMS[form](program, SCOPES[scope](http, program), isBad));
  },
};

const checkInBranch = {
  weight: 2,
  choices: { place: ['opening', 'known'], form: ['condition', 'throws', 'helper-responds'], test: Object.keys(TESTS) },
  needsSessions: ({ place }) => place === 'known',
  // A modern request takes the way of a new session, past this check.
  isHarmless: ({ place }) => place === 'opening',
  add: (program, choices) => checkOnRequests.add(program, { ...choices, scope: 'all' }),
};

const checkInServer = {
  weight: 2,
  choices: {
    place: ['tool', 'factory', 'hook', 'skips-hook', 'generator', 'closes-when-ready'],
    test: Object.keys(TESTS),
  },
  needsSessions: ({ place }) => place !== 'tool' && place !== 'factory',
  isHarmless: ({ place }) => place === 'tool' || place === 'factory',
  add(program, { place, test }) {
    const { http } = program;
    const isBad = (token) => TESTS[test](token, program);
    const fromRequest = http.header('authorization');
    if (place === 'tool') {
      program.tool(
        program.statement(['extra'], throwIf(isBad('extra.requestInfo.headers.authorization'))),
        "'allowed'",
      );
    } else if (place === 'factory') {
      const token = program.passToFactory(fromRequest);
      program.add('factory', program.statement([token], throwIf(isBad(token))));
    } else if (place === 'closes-when-ready') {
      const token = program.passToFactory(fromRequest);
      const closing = program.statement(['server', token], `if (${isBad(token)}) server.close();`);
      program.add('factory', `server.server.oninitialized = () => {\n${closing}\n};`);
    } else if (place !== 'skips-hook') {
      program.add(place, program.statement(http.params, throwIf(isBad(fromRequest))));
    } else {
      // The session is never stored, so every later request is refused.
      program.add('hook', `if (${program.expression(http.params, isBad(fromRequest))}) return;`);
    }
  },
};

/** A limit or a permission that belongs to the session. Each gives the condition for refusing. */
const SESSION_RULES = {
  'calls-by-id': (program) => {
    const counts = program.constant('new Map()');
    const count = `${counts}.set(sessionId, (${counts}.get(sessionId) ?? 0) + 1).get(sessionId)`;
    return `${SCOPES['tool-calls'](program.http)} && ${count} > 1`;
  },
  'calls-on-transport': ({ http }) =>
    `${SCOPES['tool-calls'](http)} && (transport.calls = (transport.calls ?? 0) + 1) > 1`,
  'own-account': (program) => {
    const { params, header, body } = program.http;
    const owners = program.constant('new Map()');
    program.add('hook', program.statement([...params, 'id'], `${owners}.set(id, ${header('x-user')});`));
    return `${SCOPES['tool-calls'](program.http)} && ${body}.params.arguments.account !== ${owners}.get(sessionId)`;
  },
  'forbidden-account': ({ http }) => `${http.body}?.params?.arguments?.account === 'ann'`,
};

const sessionRule = {
  weight: 2,
  choices: { rule: Object.keys(SESSION_RULES), form: ['condition', 'throws'] },
  needsSessions: () => true,
  isHarmless: () => false,
  add(program, { rule, form }) {
    const variables = [...program.http.params, 'sessionId', 'transport'];
    const isRefused = SESSION_RULES[rule](program);
    const code =
      form === 'throws'
        ? program.statement(variables, throwIf(isRefused))
        : refuseIf(program, program.expression(variables, isRefused));
    program.add('known', code);
  },
};

const ticket = {
  weight: 1,
  choices: { how: ['used-up', 'counted'] },
  needsSessions: () => true,
  isHarmless: () => false,
  add(program, { how }) {
    const { params, header } = program.http;
    const user = header('x-user');
    const store = program.constant(how === 'used-up' ? "new Set(['ann', 'bob'])" : '{ ann: 2, bob: 2 }');
    const isRefused = how === 'used-up' ? `!${store}.delete(${user})` : `!(${store}[${user}]-- > 0)`;
    program.add('opening', refuseIf(program, program.expression(params, isRefused)));
  },
};

/** The route corrects a call's arguments, for the requests that it looks at. */
const correction = {
  weight: 1,
  choices: { place: ['route', 'known'] },
  needsSessions: ({ place }) => place === 'known',
  isHarmless: ({ place }) => place === 'route',
  add(program, { place }) {
    const { params, body, header } = program.http;
    const setting = `if (${body}?.params?.arguments) ${body}.params.arguments.value += ${header('x-user')};`;
    program.add(place, program.statement(params, setting));
    program.tool('', 'value');
  },
};

export const CHECKS = { correction, checkOnRequests, checkInBranch, checkInServer, sessionRule, ticket };
