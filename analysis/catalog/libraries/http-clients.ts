import type { Library } from '../library.js';

/** A function that is named `fetch`, or is the whole module, is a read only where its options say so. */
export const FETCH_MODULES = ['node-fetch', 'cross-fetch', 'undici'];

export const HTTP_CLIENTS: Library[] = [
  {
    modules: ['axios'],
    pure: ['isAxiosError|isCancel|AxiosError|AxiosHeaders'],
    setup: ['create|create().interceptors.{request|response}.use'],
    read: ['{create().}?{get|head}'],
    write: ['{create().}?{put|patch|delete}'],
    changesReceiver: ['create().interceptors.*.{use|eject|clear}'],
  },
  { modules: ['ky'], setup: ['create|extend'], query: ['{create().|extend().}?{get|head}'] },
  { modules: ['got'], setup: ['{got.}?extend'], query: ['{got.}?{extend().}?{get|head}'] },
  { modules: ['ofetch'], setup: ['ofetch.create'] },
  { modules: FETCH_MODULES, pure: ['Headers|Headers().**|Request|Response'] },
  // `once` records a response that has the standard's shape.
  { modules: ['undici'], read: ['fetch'] },
  { modules: ['node-fetch|cross-fetch'], query: ['|fetch'] },
  { modules: ['undici'], setup: ['Agent|ProxyAgent|EnvHttpProxyAgent'] },
  { modules: ['{http-|https-|socks-}?proxy-agent'], setup: ['|*ProxyAgent'] },
];
