// SDK 2 checks that an authorization code comes from the expected issuer, which the callback names in `iss`.
// The callback's `iss` is kept here, under its code, until that code is redeemed.

type Callback = URLSearchParams | Record<string, unknown>;

/** Anyone can open the callback's address, so only the latest are kept. */
const MAX_KEPT = 1000;
/** A bundler may give each route its own copy of this file. */
const STORE = Symbol.for('mcp-runtime.issuers');

function issuers(): Map<string, string> {
  const shared = globalThis as { [STORE]?: Map<string, string> };
  return (shared[STORE] ??= new Map());
}

/** Takes note of the `iss` among the parameters of an OAuth callback. */
export function withIssuerNoted<Params extends Callback | null | undefined>(params: Params): Params {
  const read = (name: string): unknown => (isSearchParams(params) ? params.get(name) : params?.[name as never]);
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

function isSearchParams(params: Callback | null | undefined): params is URLSearchParams {
  return typeof params?.get === 'function';
}
