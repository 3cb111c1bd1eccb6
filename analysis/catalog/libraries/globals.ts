import type { Library } from '../library.js';
import { GLOBAL } from '../modules.js';

/** `Date` and `fetch` depend on their arguments too: see `analysis/effects/arguments.ts`. */
export const GLOBALS: Library[] = [
  {
    modules: [GLOBAL],
    except: ['Intl.DateTimeFormat().format', 'Object.prototype.__*'],
    pure: [
      'process.{chdir|umask|set*id}',
      '{JSON|Number|String|Array|Symbol|Buffer|Uint8Array}{.**|().**}?',
      'Math.{abs|ceil|floor|round|trunc|sign|min|max|pow|sqrt|cbrt|hypot|exp|log*|sin|cos|tan|a*|imul|clz32}',
      'Boolean|BigInt|RegExp|*Error|Error.captureStackTrace|Map|Set|WeakMap|WeakSet|WeakRef|Proxy',
      'URL|URLSearchParams|Headers|Request|Response|Response.{json|error|redirect}|FormData|Blob',
      'TextEncoder|TextDecoder|AbortController|AbortSignal.{any|timeout}|EventTarget',
      'parseInt|parseFloat|isNaN|isFinite|{en|de}codeURI{Component}?|atob|btoa|structuredClone',
      'Object|Object.{keys|values|entries|fromEntries|assign|freeze|seal|is*|hasOwn|create|groupBy|get*|prototype.**}',
      'Object.{definePropert*|setPrototypeOf}|Reflect.{get|has|ownKeys|set|deleteProperty|defineProperty}',
      'Promise|Promise<{0|1}>|Promise.{resolve|reject|all|allSettled|race|any}',
      '{set|clear}{Timeout|Immediate}|clearInterval|queueMicrotask|process.nextTick',
      'set{Timeout|Interval}().{ref|unref|refresh}',
      'Date.{parse|UTC}|Date().**|URL.{canParse|parse}|Intl.{NumberFormat|DateTimeFormat|Collator|ListFormat}**',
      '{RegExp|TextEncoder|TextDecoder}().{test|exec|encode|decode}',
      '{URL|URLSearchParams|Headers|FormData|Request|Response|*Error}().**',
      'AbortController().{abort|signal.throwIfAborted}',
      'fetch().{json|text|arrayBuffer|clone|headers|statusText}**',
      'process.{env|argv|platform|version|versions|execPath}.**|crypto.subtle.{digest|verify|importKey}',
    ],
    log: ['console.*', 'process.{stderr.write|stdout.write|emitWarning}'],
    read: [
      'Date|Date.now|Math.random|performance.now|crypto.randomUUID|fetch',
      'process.{uptime|cwd|memoryUsage|hrtime|hrtime.bigint}',
    ],
    write: ['process.{exit|kill}', 'setInterval'],
    clock: ['Date|Date.now|performance.now|process.{uptime|hrtime|hrtime.bigint}'],
    random: ['Math.random|crypto.randomUUID'],
    sameInProcess: ['process.cwd'],
    throwsOnBadInput: ['JSON.parse|URL|BigInt|atob|decodeURI{Component}?|fetch'],
    endsProcess: ['process.exit'],
    holdsState: ['EventTarget|WeakRef'],
    changesReceiver: [
      'process.{chdir|umask|set*id}',
      'AbortController().abort',
      '{URL|URLSearchParams|Headers|FormData}().{**.}?append',
      'Buffer.*().write*',
    ],
    changesArgument: ['Object.{assign|definePropert*|setPrototypeOf}', 'Reflect.{set|deleteProperty|defineProperty}'],
  },
  { modules: [GLOBAL], read: ['Intl.DateTimeFormat().format'] },
];
