// SDK 2 checks that an authorization code comes from the expected issuer, which the callback names in `iss`.
// The callback's `iss` is kept here, under its code, until that code is redeemed.

/** Anyone can open the callback's address, so only the latest are kept. */
const MAX_KEPT = 1000;
/** A bundler may give each route its own copy of this file. */
const STORE = Symbol.for('mcp-runtime.issuers');

function issuers(): Map<string, string> {
  const shared = globalThis as { [STORE]?: Map<string, string> };
  return (shared[STORE] ??= new Map());
}

/** Takes note of the `iss` among an OAuth callback's parameters: `URLSearchParams`, or a parsed query. */
export function withIssuerNoted<Params extends object | null | undefined>(params: Params): Params {
  const read = (name: string): unknown => (isSearchParams(params) ? params.get(name) : Reflect.get(params ?? {}, name));
  const [code, iss] = [read('code'), read('iss')];
  if (typeof code !== 'string' || typeof iss !== 'string') return params;
  const known = issuers().set(code, iss);
  if (known.size > MAX_KEPT) known.delete(known.keys().next().value!);
  return params;
}

/** The arguments of `finishAuth`. */
export function codeAndIssuer(code: string): [code: string, iss?: string] {
  const iss = issuers().get(code);
  return iss === undefined ? [code] : [code, iss];
}

/** The options of `auth`, `fetchToken` or `exchangeAuthorization`, with the `iss` that came with their code. */
export function addIssuer<Options extends { authorizationCode?: string | undefined }>(options: Options): Options {
  const iss = issuers().get(options.authorizationCode ?? '');
  return iss === undefined ? options : { ...options, iss };
}

function isSearchParams(params: object | null | undefined): params is URLSearchParams {
  return typeof (params as URLSearchParams | undefined)?.get === 'function';
}
