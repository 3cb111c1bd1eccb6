import type { Library } from '../library.js';
import { GLOBAL } from '../modules.js';

/**
 * Paths that send a request with whatever method their arguments give, by module.
 * Each is a read only where that is GET or HEAD: see `analysis/effects/http-requests.ts`.
 */
export const TAKES_METHOD = new Map([
  [GLOBAL, /^fetch$/],
  ['node-fetch', /^(fetch)?$/],
  ['cross-fetch', /^(fetch)?$/],
  ['undici', /^(fetch|request)$/],
  ['axios', /^(create\(\)\.?)?(request)?$/],
  ['ky', /^((create|extend)\(\))?$/],
  ['got', /^(got\.?)?(extend\(\))?$/],
  ['ofetch', /^(ofetch|\$fetch)(\.create\(\))?$/],
]);

/** Paths that take functions for a client to run with each of its requests, by module. */
export const TAKES_HOOKS = new Map([
  ['axios', /(^|\.)(create|use)$/],
  ['ky', /(^|\.)(create|extend)$/],
  ['got', /(^|\.)extend$/],
  ['ofetch', /\.create$/],
  ['openapi-fetch', /^(\(\)\.use)?$/],
]);

/** Paths that lead into what a client sends with each request. */
export const SETTINGS_OF_CLIENT = /\.(defaults|headers|options|config)\b/;

const AXIOS_HOOKS = 'create().interceptors.{request|response}';

export const HTTP_CLIENTS: Library[] = [
  {
    modules: ['axios'],
    pure: ['isAxiosError|isCancel|AxiosError|AxiosHeaders'],
    setup: [`create|${AXIOS_HOOKS}.use`],
    read: ['{create().}?{get|head|request}', '|create()'],
    write: ['{create().}?{put|patch|delete|putForm|patchForm}'],
    changesReceiver: [`${AXIOS_HOOKS}.{use|eject|clear}`],
  },
  {
    modules: ['ky'],
    setup: ['{create().|extend().}?{create|extend}'],
    query: ['{create().|extend().}?{get|head}', '|create()|extend()'],
    write: ['{create().|extend().}?{put|patch|delete}'],
  },
  {
    modules: ['got'],
    setup: ['{got.}?extend'],
    query: ['{got.}?{extend().}?{get|head}', '|got|{got.}?extend()'],
    write: ['{got.}?{extend().}?{put|patch|delete}'],
  },
  { modules: ['ofetch'], setup: ['{ofetch|\\$fetch}.create'], query: ['{ofetch|\\$fetch}{.create()}?'] },
  {
    modules: ['node-fetch|cross-fetch|undici'],
    pure: ['Headers|Headers().**|Request|Response'],
    changesReceiver: ['Headers().append'],
  },
  // `once` records a response that has the standard's shape.
  { modules: ['undici'], read: ['fetch'], query: ['request'], setup: ['Agent|ProxyAgent|EnvHttpProxyAgent'] },
  { modules: ['node-fetch|cross-fetch'], query: ['|fetch'] },
  { modules: ['{http-|https-|socks-}?proxy-agent'], setup: ['|*ProxyAgent'] },
];
