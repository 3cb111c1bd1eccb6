// Who is calling over HTTP. An answer counts, and a change is announced, only for the caller that it belongs to.
import type { AuthInfo } from '@modelcontextprotocol/server';

/** Load balancers, bot filters and analytics set these, and some get a new value with each response. */
const INFRASTRUCTURE_COOKIE =
  /^(AWSALB|AWSELB|GCLB|GCILB|GOOGAPPUID|ARRAffinity|ApplicationGatewayAffinity|ASLBSA|BIGipServer|TS01|NSC_|INGRESSCOOKIE|SERVERID$|route$|__cf_bm$|__cflb$|_cfuvid$|ak_bmsc$|bm_sv$|incap_ses_|nlbi_|_ga|_gid$|_dd_s$)/i;
const LOGIN_COOKIE = /sess|sid|auth|token|jwt|login|user|uid|account|tenant/i;
const LOGIN_HEADER = /key|token|secret|auth|user|email|account|tenant|org|workspace/;

const callerHeaders = new Set<string>();
const ignoredCookies = new Set<string>();

/** Names request headers that tell callers apart, such as an API key or a tenant. */
export function bindCallerHeaders(names: readonly string[]): void {
  for (const name of names) callerHeaders.add(name.toLowerCase());
}

/** Names cookies that change from one request to the next and say nothing of who is calling. */
export function ignoreCookies(names: readonly string[]): void {
  for (const name of names) ignoredCookies.add(name);
}

/** With `allCookies`, it is the caller as states from release 0.1 name it. */
export function callerOf(request: Request | undefined, authInfo: AuthInfo | undefined, allCookies = false): unknown {
  const { token, extra } = authInfo ?? {};
  // Never `clientId`, which all users of one application share.
  const identity = extra?.['iss'] && extra['sub'] ? [extra['iss'], extra['sub']] : token;
  const names = new Set(identity ? callerHeaders : [...callerHeaders, 'authorization', 'cookie']);
  // A verified user stays the same when their token is refreshed.
  if (Array.isArray(identity)) names.delete('authorization');
  const headers = Object.fromEntries([...names].map((name) => [name, request?.headers.get(name) ?? undefined]));
  if (headers['cookie'] && !allCookies) headers['cookie'] = callersCookies(headers['cookie'], headers['authorization']);
  const url = request && new URL(request.url);
  return [identity, headers, url?.pathname, url?.search];
}

/** A state is a secret of its caller's, but anyone may ask to listen. So any header that looks like a login counts. */
export function listeningCallerOf(request: Request, authInfo: AuthInfo | undefined): string {
  const logins: string[][] = [];
  request.headers.forEach((value, name) => {
    if (LOGIN_HEADER.test(name) && !/^(authorization|user-agent|mcp-.*)$/.test(name)) logins.push([name, value]);
  });
  return JSON.stringify([callerOf(request, authInfo), logins]);
}

function callersCookies(header: string, authorization = ''): string | undefined {
  // A bearer token names its user, so beside one only a login is worth a refusal, unless the server reads cookies.
  const needsLoginName = /^Bearer /i.test(authorization) && !callerHeaders.has('cookie');
  const counts = (cookie: string): boolean => {
    const name = cookie.split('=')[0]!.trim();
    return (
      !INFRASTRUCTURE_COOKIE.test(name) && !ignoredCookies.has(name) && (!needsLoginName || LOGIN_COOKIE.test(name))
    );
  };
  const cookies = header.split(';').map((cookie) => cookie.trim());
  return cookies.filter(counts).sort().join('; ') || undefined;
}
