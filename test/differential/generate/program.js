// A server that is being written: traits add code to its places, and `render` puts it together.
import { FACTORIES, MOUNTINGS } from './layouts.js';
import { filesOf } from './files.js';
import { FRAMEWORKS } from './frameworks.js';
import { ROUTES, sessionRoute, STORES } from './sessions.js';

/** A name says nothing of what the code does: each kind is given to harmless code and to the rest alike. */
export const NAMES = {
  neutral: { action: ['apply', 'step', 'prepare'], data: ['data', 'entry', 'holder'], file: 'helpers' },
  log: { action: ['auditLog', 'logEvent', 'trace'], data: ['logger', 'logLines', 'log'], file: 'logger' },
  debug: { action: ['debug', 'debugInfo', 'warn'], data: ['debugState', 'metrics', 'telemetry'], file: 'debug' },
  cache: { action: ['getCached', 'memoize', 'ensureCache'], data: ['cache', 'memo', 'lookupCache'], file: 'cache' },
  pure: { action: ['format', 'validate', 'toText'], data: ['config', 'defaults', 'options'], file: 'utils' },
  alarming: { action: ['charge', 'deleteAll', 'authorize'], data: ['quota', 'cart', 'tickets'], file: 'billing' },
};

/** Where a trait's code is written. */
export const WRAPPINGS = ['inline', 'helper', 'file', 'method', 'object', 'two-deep'];

export class Program {
  #declarations = [];
  #places = new Map();
  #names = new Set();
  #factoryArguments = new Map();
  middleware = [];
  extraRoutes = [];
  /** The tools that clients call, in order. */
  tools = [];
  /** The choices of the trait that is being added. */
  style = {};

  constructor(spec) {
    this.spec = spec;
    this.http = FRAMEWORKS[spec.framework];
    this.store = STORES[spec.store];
  }

  /** A name that is not taken, in the current trait's style. `role` is `action` or `data`. */
  name(role) {
    const usual = NAMES[this.style.names][role];
    const name = usual.find((each) => !this.#names.has(each)) ?? `${usual[0]}${this.#names.size}`;
    this.#names.add(name);
    return name;
  }

  declare(name, code, file) {
    if (!this.#declarations.some((each) => each.name === name)) this.#declarations.push({ name, code, file });
    return name;
  }

  /** Declares a constant of the module, and gives its name. */
  constant(value) {
    const name = this.name('data');
    return this.declare(name, `const ${name} = ${value};`);
  }

  /** `place` is startup, middleware, route, opening, known, connected, generator, hook, closing, ended or factory. */
  add(place, code) {
    if (place === 'middleware') this.middleware.push(code);
    else this.#places.set(place, `${this.code(place)}\n${code}`);
  }

  code(place) {
    return this.#places.get(place) ?? '';
  }

  /** Hands a value from the route to the server's factory, and gives its name there. */
  passToFactory(value, name = this.name('data')) {
    this.#factoryArguments.set(name, value);
    return name;
  }

  factoryCall() {
    return FACTORIES[this.spec.factory].call([...this.#factoryArguments.values()].join(', '));
  }

  /** Registers a tool. `code` may use `value`, `account` and `extra`, and `result` is the text that it returns. */
  tool(code, result) {
    const name = `tool${this.tools.length + 1}`;
    this.tools.push(name);
    const config = '{ inputSchema: { value: z.string(), account: z.string() } }';
    const body = `${code}\nreturn { content: [{ type: 'text', text: String(${result}) }] };`;
    this.add(
      'factory',
      `server.registerTool('${name}', ${config}, async ({ value, account }, extra) => {\n${body}\n});`,
    );
  }

  /** An expression, written as the current trait's style says. `variables` are those that it may need. */
  expression(variables, code) {
    return this.style.wrapping === 'inline' ? code : this.call(variables, `return ${code};`);
  }

  statement(variables, code) {
    return this.style.wrapping === 'inline' ? code : `${this.call(variables, code)};`;
  }

  /** Moves the code into a function, and gives the call. */
  call(variables, code, wrapping = this.style.wrapping) {
    const name = this.name('action');
    const params = variables.filter((each) => new RegExp(`\\b${each}\\b`).test(code)).join(', ');
    const [prefix, wait] = code.includes('await ') ? ['async ', 'await '] : ['', ''];
    const body = wrapping === 'two-deep' ? `return ${this.call(variables, code, 'file')};` : code;
    const signature = `${name}(${params}) {\n${body}\n}`;
    const { file } = NAMES[this.style.names];
    if (wrapping !== 'method' && wrapping !== 'object') {
      this.declare(name, `${prefix}function ${signature}`, wrapping === 'file' ? file : undefined);
      return `${wait}${name}(${params})`;
    }
    const owner = this.name('data');
    const className = `${owner[0].toUpperCase()}${owner.slice(1)}Service`;
    const instance = `class ${className} {\n${prefix}${signature}\n}\nconst ${owner} = new ${className}();`;
    this.declare(owner, wrapping === 'method' ? instance : `const ${owner} = {\n${prefix}${signature},\n};`, file);
    return `${wait}${owner}.${name}(${params})`;
  }

  render() {
    const { spec, http } = this;
    const hasSessions = spec.route !== 'stateless';
    if (hasSessions) this.declare('sessions', this.store.declaration);
    FACTORIES[spec.factory].declare(this, [...this.#factoryArguments.keys()].join(', '), this.code('factory'));
    const routes = [
      { verb: 'post', path: '/mcp', code: `${this.code('route')}\n${ROUTES[spec.route](this)}` },
      ...(hasSessions ? ['get', 'delete'] : []).map((verb) => ({ verb, path: '/mcp', code: sessionRoute(this) })),
      ...this.extraRoutes,
    ];
    let mounted = 0;
    const mount = (params, code) => MOUNTINGS[spec.mounting](this, `onRequest${++mounted}`, params, code);
    const main = `${this.code('startup')}\n${http.app({ middleware: this.middleware, routes, mount, isNested: spec.mounting === 'nested' })}`;
    const dependencies = { '@modelcontextprotocol/sdk': '^1.32.0', ...http.dependencies, zod: '^4.2.0' };
    const manifest = `${JSON.stringify({ name: 'sample', type: 'module', dependencies }, null, 2)}\n`;
    return { 'package.json': manifest, ...filesOf(this.#declarations, main) };
  }
}
