import type { Library } from '../library.js';

export const FILE_SYSTEM_MODULES = ['node:fs', 'node:fs/promises', 'fs-extra', 'graceful-fs'];

export const NODE: Library[] = [
  { modules: ['node:{path|url|querystring|assert|punycode}'], pure: ['**'] },
  { modules: ['node:string_decoder'], pure: ['StringDecoder'], holdsState: ['StringDecoder'] },
  { modules: ['node:util'], pure: ['format|inspect|isDeepStrictEqual|types.*|parseArgs|styleText|promisify'] },
  { modules: ['node:net'], pure: ['isIP|isIPv4|isIPv6'] },
  {
    modules: ['node:timers'],
    pure: ['{promises.}?{setTimeout|setImmediate|clearTimeout|scheduler.wait}'],
    startsTimer: ['{promises.}?{setTimeout|scheduler.wait}'],
  },
  { modules: ['node:perf_hooks'], read: ['performance.now'], clock: ['performance.now'] },
  { modules: ['node:module'], setup: ['createRequire|createRequire()|createRequire().resolve'] },
  { modules: ['node:{http|https}'], setup: ['Agent'] },
  { modules: ['node:events'], pure: ['|EventEmitter'], holdsState: ['|EventEmitter'], runsListeners: ['**.emit'] },
  {
    modules: ['node:async_hooks'],
    pure: ['AsyncLocalStorage|AsyncLocalStorage().{run|enterWith|getStore}'],
    callsBackNow: ['AsyncLocalStorage().run'],
    carriesContext: ['AsyncLocalStorage().{run|enterWith}'],
  },
  {
    modules: ['node:os'],
    read: ['homedir|tmpdir|hostname|platform|arch|release|type|userInfo|cpus|totalmem|uptime|freemem'],
    sameInProcess: ['homedir|tmpdir|hostname|platform|arch|release|type|userInfo|cpus|totalmem'],
  },
  {
    modules: ['node:crypto'],
    pure: [
      'create{Hash|Hmac}{**.{update|digest|copy}}?',
      'hash|timingSafeEqual|create{Public|Private|Secret}Key|verify|{scrypt|pbkdf2}Sync',
    ],
    comparesBytes: ['timingSafeEqual'],
    read: ['random{UUID|Bytes|Int}'],
    random: ['random{UUID|Bytes|Int}'],
    changesReceiver: ['create{Hash|Hmac}**.{update|digest}'],
  },
  {
    // `mkdir` and `readdir` depend on their arguments too: see `analysis/effects/arguments.ts`.
    modules: FILE_SYSTEM_MODULES,
    setup: ['{ensureDir|mkdirp|mkdirs}{Sync}?'],
    read: [
      '{promises.}?{readFile|readdir|readlink|readJson|readJSON|realpath|exists|access|pathExists|stat|lstat}{Sync}?',
    ],
    write: [
      '{promises.}?{write|append|rm|unlink|mkdir|mkdtemp|rename|copy|cp|move|remove|truncate|chmod|symlink|output}*',
      '{promises.}?{open|createWriteStream}{Sync}?().{write|append|truncate|end}*',
    ],
  },
  { modules: ['node:stream/consumers'], readsBody: ['json|text|buffer'] },
  { modules: ['node:child_process'], write: ['{exec|execFile|spawn}{Sync}?|fork'] },
];
