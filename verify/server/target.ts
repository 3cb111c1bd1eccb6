import path from 'node:path';
import { unescape } from 'node:querystring';
import { UserError } from '../../analysis/project/user-error.js';
import { isCredential, Secrets } from '../secrets.js';

export interface Launch {
  command: string;
  args: string[];
  /** Added to this process's own environment. */
  env?: Record<string, string>;
  cwd?: string;
}

export interface Endpoint {
  url: URL;
  headers: Headers;
}

/** A command alone is a stdio server. With an endpoint, the command starts the server that listens there. */
type Address = { launch: Launch; endpoint?: undefined } | { launch?: Launch; endpoint: Endpoint };

export type Target = Address & {
  /** Safe to print: it leaves out the arguments, the login and the query. */
  label: string;
  timeoutMs: number;
  /** The bound on a whole call, which progress does not extend. */
  callTimeoutMs: number;
  /** The endpoint as a second client reaches it, if that has headers of its own. */
  secondEndpoint?: Endpoint;
  secrets: Secrets;
};

export interface TargetOptions {
  header?: string[];
  secondHeader?: string[];
  /** Both in seconds. */
  timeout: number;
  callTimeout?: number;
}

const TIMEOUTS_PER_CALL = 10;

/** Reads `URL`, `COMMAND ARGS…` or `URL COMMAND ARGS…` from the command line. */
export function parseTarget(words: string[], options: TargetOptions): Target {
  const secrets = new Secrets();
  const [first] = words;
  if (!first) throw new UserError('Name a server: its URL, or the command that starts it after --.');
  if (/^(localhost|[\d.]+|[\w.-]+\.[a-z]+):\d+(\/|$)/i.test(first)) {
    throw new UserError('A URL must start with http:// or https://.');
  }
  const isUrl = /^[a-z][\w+.-]+:\/\//i.test(first);
  const [command, ...args] = isUrl ? words.slice(1) : words;
  const launch = command ? { command, args } : undefined;
  const headers = (options.header ?? []).map((line) => parseHeader(line, secrets));
  const secondHeaders = (options.secondHeader ?? []).map((line) => parseHeader(line, secrets));
  if (isUrl) {
    const isKept = ([name]: [string, string]): boolean =>
      !secondHeaders.some(([other]) => other.toLowerCase() === name.toLowerCase());
    const endpoint = createEndpoint(first, headers, secrets);
    const secondEndpoint =
      secondHeaders.length > 0
        ? createEndpoint(first, [...headers.filter(isKept), ...secondHeaders], secrets)
        : undefined;
    return { ...createTarget({ endpoint, launch }, options, secrets), secondEndpoint };
  }
  if (headers.length > 0) throw new UserError('--header needs a URL. A stdio server reads its environment instead.');
  if (secondHeaders.length > 0) throw new UserError('--second-header needs a URL. A stdio server has one client.');
  return createTarget({ launch: { command: first, args } }, options, secrets);
}

export function createTarget(address: Address, options: TargetOptions, secrets: Secrets): Target {
  const { endpoint, launch } = address;
  for (const [name, value = ''] of Object.entries({ ...process.env, ...launch?.env })) secrets.addSetting(name, value);
  if (launch) secrets.addArguments([launch.command, ...launch.args]);
  const label = endpoint ? endpoint.url.origin + endpoint.url.pathname : programName(address.launch);
  const { timeout, callTimeout = TIMEOUTS_PER_CALL * timeout } = options;
  const limits = { timeoutMs: timeout * 1000, callTimeoutMs: callTimeout * 1000 };
  return { ...address, label: secrets.excerpt(label), ...limits, secrets };
}

/**
 * `undefined` if there are none to leave out. Other headers and query values stay: one of them may be what points the
 * server at test data.
 */
export function withoutCredentials({ url, headers }: Endpoint): Endpoint | undefined {
  const isOrdinary = ([name, value]: [string, string]): boolean => !isCredential(name, value);
  if ([...headers, ...url.searchParams].every(isOrdinary)) return undefined;
  const bareUrl = new URL(url);
  bareUrl.search = String(new URLSearchParams([...url.searchParams].filter(isOrdinary)));
  return { url: bareUrl, headers: new Headers([...headers].filter(isOrdinary)) };
}

export function programName({ command }: Launch): string {
  return path.basename(command.split(/\s+-|=/)[0] ?? command);
}

export function createEndpoint(address: string, headerList: [string, string][], secrets: Secrets): Endpoint {
  if (!URL.canParse(address)) throw new UserError('The URL is not valid.');
  const url = new URL(address);
  if (!/^https?:$/.test(url.protocol)) throw new UserError('A URL must start with http:// or https://.');
  secrets.addUrl(url);

  const headers = new Headers();
  for (const [name, value] of headerList) {
    try {
      headers.append(name, value);
    } catch {
      // The original error quotes the value.
      throw new UserError('A header has a character that HTTP does not allow, such as a line break or a curly quote.');
    }
  }
  // fetch() refuses a URL with a login in it.
  if ((url.username || url.password) && !headers.has('authorization')) {
    const login = `${unescape(url.username)}:${unescape(url.password)}`;
    headers.set('authorization', `Basic ${Buffer.from(login).toString('base64')}`);
  }
  url.username = url.password = '';
  headers.forEach((value, name) => secrets.addHeader(name, value));
  return { url, headers };
}

function parseHeader(line: string, secrets: Secrets): [string, string] {
  const [, name, value = ''] = /^\s*([\w-]+)\s*:(.*)$/s.exec(line) ?? [];
  if (!name) throw new UserError('Write a header as --header "Name: value".');
  const expanded = value.replace(/\$\{(?:env:)?(\w+)\}|\$([A-Z_][A-Z\d_]*)\s*$/g, (_, braced, bare) =>
    readVariable(braced ?? bare, secrets),
  );
  return [name, expanded.trim()];
}

/** A value that the user keeps in the environment instead of writing it down counts as a credential. */
export function readVariable(name: string, secrets: Secrets, fallback?: string): string {
  const value = process.env[name] || fallback;
  if (value === undefined) throw new UserError(`The environment variable ${name} is not set.`);
  secrets.addUnlabelled(value);
  return value;
}
