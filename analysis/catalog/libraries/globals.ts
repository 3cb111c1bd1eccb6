import type { Library } from '../library.js';
import { GLOBAL } from '../modules.js';

const ERRORS = '{Aggregate|Eval|Range|Reference|Syntax|Type|URI}?Error';
const FORMATS_TIME = 'Intl.DateTimeFormat().format{ToParts}?';
const CHANGES_ARRAY = 'Array.prototype.{push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin}**';

/** `process` is both a global and a module. `at` is what its paths start with. */
const processIn = (module: string, at: string): Library => ({
  modules: [module],
  pure: [`${at}{chdir|umask|set*id|nextTick}`, `${at}{env|argv|platform|version|versions|execPath}.**`],
  log: [`${at}{stderr.write|stdout.write|emitWarning}`],
  read: [`${at}{uptime|cwd|memoryUsage|hrtime|hrtime.bigint}`],
  write: [`${at}{exit|kill}`],
  clock: [`${at}{uptime|hrtime|hrtime.bigint}`],
  sameInProcess: [`${at}cwd`],
  endsProcess: [`${at}exit`],
  changesReceiver: [`${at}{chdir|umask|set*id}`],
});

/** `Date` and `fetch` depend on their arguments too: see `analysis/effects/arguments.ts`. */
export const GLOBALS: Library[] = [
  {
    modules: [GLOBAL],
    except: [
      FORMATS_TIME,
      CHANGES_ARRAY,
      'Object.prototype.__*|Array.fromAsync',
      '{Request|Response|fetch}(){.clone()}?.body.**',
    ],
    pure: [
      '{JSON|Number|String|Array|Symbol|Uint8Array}{.**|().**}?',
      'Math.{abs|ceil|floor|round|trunc|sign|min|max|pow|sqrt|cbrt|hypot|exp|log*|sin|cos|tan|a*|imul|clz32}',
      `${ERRORS}{().{message|stack|name}.**}?|Error.captureStackTrace`,
      'Boolean|BigInt|RegExp|Map|Set|WeakMap|WeakSet|WeakRef|Proxy',
      'Headers|Request|Response|Response.{json|error|redirect}|FormData',
      'AbortController|AbortSignal.{any|timeout}|EventTarget',
      'parseInt|parseFloat|isNaN|isFinite|{en|de}codeURI{Component}?|structuredClone',
      'Object|Object.{keys|values|entries|fromEntries|assign|freeze|seal|is*|hasOwn|create|groupBy|get*|prototype.**}',
      'Object.{definePropert*|setPrototypeOf}|Reflect.{get|has|ownKeys|set|deleteProperty|defineProperty}',
      'Promise|Promise<{0|1}>|Promise.{resolve|reject|all|allSettled|race|any}',
      '{set|clear}{Timeout|Immediate}|clearInterval|queueMicrotask',
      'set{Timeout|Interval}(){.{ref|unref|refresh}()}?.{ref|unref|refresh}',
      'Date.{parse|UTC}|Date().**|Intl.{NumberFormat|DateTimeFormat|Collator|ListFormat}**',
      'RegExp().{test|exec}',
      '{Headers|FormData|Request|Response}().**',
      'AbortController().{abort|signal.throwIfAborted}',
      'fetch().{json|text|arrayBuffer|clone|headers|statusText}**',
      'crypto.subtle.{digest|verify|importKey}',
    ],
    log: ['console.*'],
    read: ['Date|Date.now|Math.random|performance.now|crypto.randomUUID|fetch'],
    write: ['setInterval'],
    clock: ['Date|Date.now|performance.now'],
    startsTimer: ['AbortSignal.timeout'],
    random: ['Math.random|crypto.randomUUID'],
    throwsOnBadInput: ['JSON.parse|BigInt|decodeURI{Component}?|fetch'],
    holdsState: [
      'EventTarget|WeakRef',
      // These give back what they were given, which may be a connection whose `exec` or `get` is no built-in method.
      'Object|Object.{groupBy|definePropert*|setPrototypeOf|getPrototypeOf}|Reflect.get',
    ],
    changesReceiver: ['AbortController().abort', '{Headers|FormData|Request|Response}().{**.}?append'],
    changesArgument: ['Object.{assign|definePropert*|setPrototypeOf}', 'Reflect.{set|deleteProperty|defineProperty}'],
  },
  { modules: [GLOBAL], read: [FORMATS_TIME], clock: [FORMATS_TIME] },
  {
    // Globals that Node's modules export as well.
    modules: [GLOBAL, 'node:{url|buffer|util}'],
    pure: [
      '{URL|URLSearchParams}{().**}?|URL.{canParse|parse}',
      'Buffer{.**|().**}?|Blob|atob|btoa',
      'TextEncoder{().encode}?|TextDecoder{().decode}?',
    ],
    throwsOnBadInput: ['URL|atob'],
    holdsState: ['TextDecoder'],
    changesReceiver: ['{URL|URLSearchParams}().{**.}?append', 'Buffer**().{write|swap}*'],
    changesArgument: ['Buffer**().copy'],
  },
  processIn(GLOBAL, 'process.'),
  processIn('node:process', ''),
];
