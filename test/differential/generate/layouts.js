// Where a program keeps the code that builds its server, and the functions that handle requests.
const NEW_SERVER = "new McpServer({ name: 'sample', version: '1.0.0' })";

const plain = (file, prefix = '') => ({
  call: (values) => `${prefix && 'await '}buildServer(${values})`,
  declare(program, params, code) {
    const body = `const server = ${NEW_SERVER};\n${code}\nreturn server;`;
    program.declare('buildServer', `${prefix}function buildServer(${params}) {\n${body}\n}`, file);
  },
});

export const FACTORIES = {
  here: plain(),
  file: plain('server'),
  async: plain('server', 'async '),
  split: {
    call: plain().call,
    declare(program, params, code) {
      const signature = `addTools(server, { ${params} })`;
      program.declare('addTools', `function ${signature} {\n${code}\n}`, 'tools');
      plain('server').declare(program, params, `${signature};`);
    },
  },
  class: {
    call: (values) => `new Service(${values}).mcp`,
    declare(program, params, code) {
      const constructor = `constructor(${params}) {\nthis.mcp = ${NEW_SERVER};\nthis.setUp(${params});\n}`;
      const setUp = `setUp(${params}) {\nconst server = this.mcp;\n${code}\n}`;
      program.declare('Service', `class Service {\n${constructor}\n${setUp}\n}`, 'service');
    },
  },
};

const inline = (_program, _name, params, code) => `async (${params}) => {\n${code}\n}`;

/** Each gives the expression that is handed to the framework. `nested` also puts it in a router or a plugin. */
export const MOUNTINGS = {
  inline,
  nested: inline,
  imported: (program, name, params, code) =>
    program.declare(name, `async function ${name}(${params}) {\n${code}\n}`, 'routes'),
  made(program, name, params, code) {
    program.declare(name, `function ${name}() {\nreturn ${inline(program, name, params, code)};\n}`, 'routes');
    return `${name}()`;
  },
  wrapped(program, name, params, code) {
    program.declare('adapt', `const adapt = (handler) => (...args) => handler(...args);`, 'adapt');
    return `adapt(${inline(program, name, params, code)})`;
  },
};
