// How values pass through the functions of globals, libraries and the copied runtime.

/** By path. Each group shares one model in `flow/known-libraries.ts`. */
export const GLOBAL_FUNCTIONS = {
  mapOfEntries: ['Map', 'WeakMap'],
  objectOfEntries: ['Object.fromEntries'],
  listOfItems: ['Set', 'WeakSet', 'Array', 'Array.from'],
  listOfArgument: ['WeakRef'],
  values: ['Object.values'],
  entries: ['Object.entries'],
  inherit: ['Object.create'],
  assign: ['Object.assign'],
  store: ['Reflect.set'],
  identity: ['Object.freeze', 'Object.seal', 'Promise.resolve', 'Promise.all', 'Proxy'],
  apply: ['Reflect.apply'],
  anyItem: ['Promise.race', 'Promise.any'],
  outcomes: ['Promise.allSettled'],
  promise: ['Promise'],
  timer: ['setTimeout', 'setInterval', 'setImmediate'],
  resolve: ['Promise<0>'],
};

/** Paths of the globals that return only strings, numbers or parsed JSON. */
export const GLOBALS_GIVING_DATA =
  /^(JSON\.\w+|Math\.\w+|Number(\.\w+)?|String|Boolean|parse(Int|Float)|(en|de)codeURI(Component)?|Object\.keys|Array\.isArray|Date\.now|console\.\w+|structuredClone|crypto\.randomUUID|Date\(\)\.(get|to)\w+|process\.cwd|process\.env\..+)$/;

/** The same for libraries, as the module, a space and the path. */
export const LIBRARIES_GIVING_DATA =
  /^(node:fs\S* (promises\.)?(read(File|dir|link)|realpath|exists)(Sync)?|node:(path\S*|os) \w+|node:crypto (random\w+|.*\.digest)|(uuid|nanoid|ulid) \w+|zod\S* .*\.(safeP|p)arse(Async)?)$/;

/** Their methods give a new schema, whatever the callbacks that they are given return. */
export const SCHEMA_LIBRARIES = /^(zod|valibot|joi|yup)(\/|$)/;

/** The functions among the options of `route` that are given the request. */
export const FASTIFY_ROUTE_OPTIONS = ['onRequest', 'preValidation', 'preHandler', 'handler'];

export const RUNTIME_GIVING_DATA = /^(elicit|sample|request(Roots|Input)|client(Capabilities|Version))$/;

/** The runtime's helpers that give back the server, handler or promise that they wrap. */
export const RETURNS_ITS_ARGUMENT = /^(with[A-Z]\w+|replayable|stopIfUnanswered)$/;
