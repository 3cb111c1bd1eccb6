// Ways to keep sessions: where the transports are stored, and how the route finds or opens one.

export const STORES = {
  object: {
    declaration: 'const sessions = {};',
    get: (id) => `sessions[${id}]`,
    set: (id) => `sessions[${id}] = transport;`,
    drop: (id) => `delete sessions[${id}];`,
  },
  map: {
    declaration: 'const sessions = new Map();',
    get: (id) => `sessions.get(${id})`,
    set: (id) => `sessions.set(${id}, transport);`,
    drop: (id) => `sessions.delete(${id});`,
  },
  records: {
    declaration: 'const sessions = new Map();',
    get: (id) => `sessions.get(${id})?.transport`,
    set: (id) => `sessions.set(${id}, { transport, server });`,
    drop: (id) => `sessions.delete(${id});`,
  },
  class: {
    declaration: [
      'class SessionStore {\n#open = new Map();',
      'find(id) {\nreturn this.#open.get(id);\n}',
      'add(id, transport) {\nthis.#open.set(id, transport);\n}',
      'remove(id) {\nthis.#open.delete(id);\n}\n}',
      'const sessions = new SessionStore();',
    ].join('\n'),
    get: (id) => `sessions.find(${id})`,
    set: (id) => `sessions.add(${id}, transport);`,
    drop: (id) => `sessions.remove(${id});`,
  },
};

/** The session's id is made by the transport and stored by its hook, or made and stored before the transport needs it. */
function opening(program, keyword) {
  const { http, store, spec } = program;
  const isEarly = spec.stored === 'early';
  const id = isEarly ? 'newId' : 'randomUUID()';
  const generator = program.code('generator') ? `{\n${program.code('generator')}\nreturn ${id};\n}` : id;
  const hook = `${program.code('hook')}\n${isEarly ? '' : store.set('id')}`;
  return `${program.code('opening')}
    ${isEarly ? 'const newId = randomUUID();' : ''}
    const server = ${program.factoryCall()};
    ${keyword}transport = new ${http.transport}({
      sessionIdGenerator: () => ${generator},
      ${hook.trim() && `onsessioninitialized: (id) => {\n${hook}\n},`}
      ${program.code('ended') && `onsessionclosed: (id) => {\n${program.code('ended')}\n},`}
    });
    ${isEarly ? store.set('newId') : ''}
    transport.onclose = () => {
      ${program.code('closing')}
      if (transport.sessionId) ${store.drop('transport.sessionId')}
    };
    await server.connect(transport);
    ${program.code('connected')}`;
}

const readId = ({ http }) => `const sessionId = ${http.header('mcp-session-id')};`;
const refuse = ({ http }, status = 400) => http.stop(http.respond(status, 'No valid session'));
const handleAndStop = ({ http }) => {
  const code = http.handle('transport');
  return code.startsWith('return') ? code : `${code}\nreturn;`;
};

const branches = (isOpening) => (program) => `${readId(program)}
  let transport;
  if (sessionId && ${program.store.get('sessionId')}) {
    transport = ${program.store.get('sessionId')};
    ${program.code('known')}
  } else if (!sessionId && ${isOpening(program.http.body)}) {
    ${opening(program, '')}
  } else {
    ${refuse(program)}
  }
  ${program.http.handle('transport')}`;

const earlyReturns = (open) => (program) => `${readId(program)}
  if (sessionId) {
    const transport = ${program.store.get('sessionId')};
    if (!transport) {
      ${refuse(program, 404)}
    }
    ${program.code('known')}
    ${handleAndStop(program)}
  }
  if (!isInitializeRequest(${program.http.body})) {
    ${refuse(program)}
  }
  ${open(program, `${opening(program, 'const ')}\n${program.http.handle('transport')}`)}`;

const inFunction = (file) => (program, code) => {
  const params = program.http.params.join(', ');
  program.declare('openSession', `async function openSession(${params}) {\n${code}\n}`, file);
  return `return await openSession(${params});`;
};

/** The body of the POST route. */
export const ROUTES = {
  branches: branches((body) => `isInitializeRequest(${body})`),
  'by-method': branches((body) => `${body}?.method === 'initialize'`),
  'early-returns': earlyReturns((_, code) => code),
  'opened-in-helper': earlyReturns(inFunction()),
  'opened-in-file': earlyReturns(inFunction('open-session')),
  'find-or-open': (program) => `${readId(program)}
    let transport = ${program.store.get('sessionId')};
    if (!transport) {
      ${opening(program, '')}
    }${program.code('known') && ` else {\n${program.code('known')}\n}`}
    ${program.http.handle('transport')}`,
  stateless: (program) => `${program.code('opening')}
    const server = ${program.factoryCall()};
    const transport = new ${program.http.transport}({ sessionIdGenerator: undefined });
    ${program.http.onEnd('transport.close();\nserver.close();')}
    await server.connect(transport);
    ${program.http.handle('transport')}`,
};

/** The body of the GET and DELETE routes. */
export const sessionRoute = (program) => `${readId(program)}
  const transport = ${program.store.get('sessionId')};
  if (!transport) {
    ${refuse(program)}
  }
  ${program.http.handle('transport')}`;
