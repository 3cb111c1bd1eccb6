import { existsSync } from 'node:fs';
import { unescape } from 'node:querystring';
import { stripVTControlCharacters } from 'node:util';
import { isRecord } from './json.js';
import { clip, escapeRegExp, printable } from './text.js';

export const REDACTED = '<redacted>';

/** Shorter values occur by chance in ordinary text, so they are replaced only as whole words. */
const DISTINCTIVE_LENGTH = 8;
const EXCERPT_LENGTH = 300;

const SECRET_WORD = /(token|secret|passw(or)?d|passphrase|credentials?|apikey|cookie|authorization)$/;
const SECRET_ABBREVIATION = /^(key|pass|pw|pat|auth|dsn|sig|signature|jwt|bearer)$/;
/** `TOKEN_FILE` and `AUTH_MODE` say something about a credential without being one. */
const DESCRIBING_WORD =
  /^(file|path|dir|sock|url|uri|endpoint|host|port|mode|type|method|name|header|user|username|ttl|timeout|limit|length|prefix)$/;
const SETTING = /^(true|false|yes|no|on|off|none|null|\d{1,3}|\d{4}-\d\d-\d\d)$/i;
const PLACEHOLDER = /^(\$\{env:\w+\})?$/;
const ORDINARY_HEADER = /^(accept(-.*)?|content-type|user-agent|origin|host|mcp-protocol-version)$/i;

/** Properties of a tool's data that hold a credential. Narrower than for settings: `key` and `pageToken` are data. */
const SECRET_FIELD =
  /(password|passwd|passphrase|secret|(api|access|private|secret)[_-]?key|token)$|^((proxy-)?authorization|(set-)?cookie)$/i;
const DATA_TOKEN = /(page|paging|pagination|next|cursor|continuation|progress|sync|per)[_-]?token$/i;
const VARIABLE_NAME = /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$/;

const NAME = String.raw`(?<![\w-])(?<name>[\w-]{1,80})`;
const QUOTED = String.raw`(?:[^"\\\n]|\\.)+`;
/** Ways to write a named value in text. `lead` is all that comes before the value. */
const NAMED_VALUES = [
  String.raw`(?<lead>"${NAME}"\s*:\s*")${QUOTED}(?=")`,
  String.raw`(?<lead>\\"${NAME}\\"\s*:\s*\\")[^"\\]+(?=\\")`,
  String.raw`(?<lead>${NAME} ?[=:] ?")${QUOTED}(?=")`,
  String.raw`(?<lead>${NAME}'? ?[=:] ?')[^'\n]+(?=')`,
  // A line of a .env file, of YAML or of HTTP headers.
  String.raw`(?<lead>^[ \t]{0,40}(?:export )?${NAME}(?:=| = |: ))[^\s"'].*`,
  // This value ends before another name, so that `url=https://host/?token=…` is searched too.
  String.raw`(?<lead>${NAME}=)[^\s"'&\\?;]+(?:[?;](?![\w-]+=)[^\s"'&\\?;]+)*`,
].map((source) => new RegExp(source, 'gm'));
const BASE64 = /[\w+/-]{6,}={0,2}/g;

/** Credentials that the server has from elsewhere, known by their shape. The first group is kept. */
const SHAPES = [
  /(:\/\/[^\s/:@"]*:)[^\s/"]+(?=@)/g,
  /(\bBearer )(?=[\w.~+/-]*\d)[\w.~+/-]{16,}=*/g,
  /()\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g,
  /()\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|npm_)(?=[\w-]*\d)[\w-]{20,}/g,
  /()\bAKIA[0-9A-Z]{16}\b/g,
  /()-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*-----END [A-Z ]*PRIVATE KEY-----/g,
];

function namesSecret(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .split(/[^a-z]+/);
  // PWD alone is the working folder.
  if (words.length > 1 && words.at(-1) === 'pwd') return true;
  if (DESCRIBING_WORD.test(words.at(-1) ?? '')) return false;
  return words.some((word) => SECRET_WORD.test(word) || SECRET_ABBREVIATION.test(word));
}

function isSecretField(name: string): boolean {
  return (SECRET_FIELD.test(name) || (VARIABLE_NAME.test(name) && namesSecret(name))) && !DATA_TOKEN.test(name);
}

function holdsSecret(field: string, value: string): boolean {
  return isSecretField(field) && !PLACEHOLDER.test(value);
}

function redactNamedValues(text: string): string {
  const redactValue = (match: string, lead: string, name: string): string =>
    holdsSecret(name, match.slice(lead.length)) ? lead + REDACTED : match;
  return NAMED_VALUES.reduce((result, form) => result.replace(form, redactValue), text);
}

/** Whether a header or a query value says who the caller is. A random value under another name may be a tenant's id. */
export function isCredential(name: string, value: string): boolean {
  return namesSecret(name) || /^(Bearer|Basic) /i.test(value);
}

function looksRandom(value: string): boolean {
  return /^[\w+=-]{20,}$/.test(value) && /(?=[a-z\d]*\d)(?=[a-z\d]*[a-z])[a-z\d]{12,}|^[\da-f-]{36}$/i.test(value);
}

/** Collects the credentials of a run, and removes them from whatever is printed or saved. */
export class Secrets {
  readonly #spellings = new Set<string>();
  #pattern: RegExp | undefined;

  add(value: string): void {
    // A key of several lines may be quoted a line at a time.
    for (const part of [value, ...value.split(/\r?\n/)].map((each) => each.trim())) {
      if (part.length < 3 || SETTING.test(part)) continue;
      const bytes = Buffer.from(part);
      const spellings = [part, unescape(part), encodeURIComponent(bytes.toString()), JSON.stringify(part).slice(1, -1)];
      if (part.length >= DISTINCTIVE_LENGTH) spellings.push(bytes.toString('base64'), bytes.toString('base64url'));
      for (const spelling of spellings) this.#spellings.add(spelling);
    }
    this.#pattern = undefined;
  }

  /** Takes a value from a place where people put credentials under any name, unless it is too short or is a path. */
  addUnlabelled(value: string): void {
    if (value.length >= DISTINCTIVE_LENGTH && !existsSync(value)) this.add(value);
  }

  addHeader(name: string, value: string): void {
    if (ORDINARY_HEADER.test(name)) return;
    const [, scheme, token] = /^(\w+) +(\S+)$/.exec(value) ?? [];
    this.add(token ?? value);
    if (token && scheme?.toLowerCase() === 'basic') {
      const login = Buffer.from(token, 'base64').toString();
      this.add(login.slice(login.indexOf(':') + 1) || login.slice(0, -1));
    }
    if (/^cookie$/i.test(name)) for (const cookie of value.split(';')) this.add(cookie.slice(cookie.indexOf('=') + 1));
  }

  addUrl(url: URL): void {
    this.add(unescape(url.password));
    if (!url.password) this.addUnlabelled(unescape(url.username));
    for (const [name, value] of url.searchParams) {
      if (namesSecret(name)) this.add(value);
      else this.addUnlabelled(value);
    }
    for (const segment of url.pathname.split('/')) if (looksRandom(segment)) this.add(segment);
  }

  /** Takes an environment variable or an option, if its name or its value suggests a credential. */
  addSetting(name: string, value: string): void {
    if (namesSecret(name)) this.addHeader(name, value);
    // A connection string with several hosts is no valid URL.
    this.add(/:\/\/[^\s/:@]*:(\S+)@/.exec(value)?.[1] ?? '');
    if (value.includes('://') && URL.canParse(value)) this.addUrl(new URL(value));
    for (const [, key = '', inner = ''] of value.matchAll(/(?:^|[\s;])([\w-]+)=["']?([^\s;"']+)/g)) {
      if (namesSecret(key)) this.add(inner);
    }
  }

  addArguments(args: string[]): void {
    for (const [index, argument] of args.entries()) {
      const previous = args[index - 1] ?? '';
      const [, name = '', value = argument] = /^([\w-]+)(?:=|:(?!\/\/)\s*)(.+)$/s.exec(argument) ?? [];
      this.addSetting(name, value);
      if (/^-[\w-]+$/.test(previous) && !argument.startsWith('-')) this.addSetting(previous, argument);
      if (looksRandom(value)) this.add(value);
      // `sh -c "server --token abc"` holds a whole command line in one argument.
      const words = argument.split(/\s+/).map((word) => word.replace(/^["']|["']$/g, ''));
      if (words.length > 1) this.addArguments(words);
    }
  }

  /** Takes the values of properties such as `password` in a tool's arguments or a user's answers. */
  addField(name: string, value: string): void {
    if (holdsSecret(name, value)) this.add(value);
  }

  redactText(text: string): string {
    this.#pattern ??= this.#compile();
    const withoutEncoded = text.replace(BASE64, (run, offset: number) =>
      this.#hidesCredential(run, text.slice(Math.max(0, offset - 'Basic '.length), offset)) ? REDACTED : run,
    );
    const withoutKnown = withoutEncoded.replace(this.#pattern, REDACTED);
    return redactNamedValues(SHAPES.reduce((result, shape) => result.replace(shape, `$1${REDACTED}`), withoutKnown));
  }

  redact<T>(value: T, key = ''): T {
    if (typeof value === 'string') return (holdsSecret(key, value) ? REDACTED : this.redactText(value)) as T;
    if (typeof value === 'number' && (isSecretField(key) || this.#spellings.has(String(value)))) return REDACTED as T;
    if (Array.isArray(value)) return value.map((item) => this.redact(item, key)) as T;
    if (!isRecord(value)) return value;
    // A password such as "text" or "password" must not rename the properties of the protocol or of a schema.
    const redactName = (name: string): string => (/^[a-z]{1,20}$/i.test(name) ? name : this.redactText(name));
    const entries = Object.entries(value).map(([name, item]) => [redactName(name), this.redact(item, name)]);
    return Object.fromEntries(entries) as T;
  }

  /** A server's words as one short, safe line. Clipping comes last, so that it cannot leave half a credential. */
  excerpt(text: string): string {
    const redacted = this.redactText(stripVTControlCharacters(this.redactText(text)));
    return printable(clip(redacted.replace(/\s+/g, ' ').trim(), EXCERPT_LENGTH));
  }

  /** Inside a longer text, as in a Basic login, a credential has another spelling in base64 than on its own. */
  #hidesCredential(encoded: string, lead: string): boolean {
    const decoded = Buffer.from(encoded, 'base64').toString();
    if (/^Basic $/i.test(lead) && /^[^\p{Cc}\ufffd]*:[^\p{Cc}\ufffd]*$/u.test(decoded)) return true;
    return [...this.#spellings].some((spelling) => spelling.length >= DISTINCTIVE_LENGTH && decoded.includes(spelling));
  }

  #compile(): RegExp {
    const alternatives = [...this.#spellings]
      .sort((a, b) => b.length - a.length)
      .map((spelling) => {
        const literal = escapeRegExp(spelling);
        return spelling.length >= DISTINCTIVE_LENGTH ? literal : `(?<![A-Za-z\\d])${literal}(?![A-Za-z\\d])`;
      });
    // The marker matches itself first, so that redacting twice changes nothing.
    return new RegExp([REDACTED, ...alternatives].join('|'), 'g');
  }
}
