// The error numbers whose meaning moved, and the words by which that meaning is recognised.

export type MeaningName =
  | 'HeaderMismatch'
  | 'MissingRequiredClientCapability'
  | 'UnsupportedProtocolVersion'
  | 'RequestTimeout'
  | 'ConnectionClosed'
  | 'ResourceNotFound';

export interface Meaning {
  /** `draft`: renumbered. `local`: raised inside the SDK, now with a string. `resource`: merged into -32602. */
  kind: 'draft' | 'local' | 'resource';
  number: number;
  /** The specification's or the SDK's name for it. */
  name: MeaningName;
  /** The new number, or the member of `SdkErrorCode`. */
  becomes: number | string;
  says: RegExp;
  /** Words that point this way without settling it. */
  hints: RegExp;
}

export const INVALID_PARAMS = -32602;

const MEANINGS: Meaning[] = [
  {
    kind: 'draft',
    number: -32001,
    name: 'HeaderMismatch',
    becomes: -32020,
    says: /header.{0,30}mismatch|mismatch.{0,30}header|header.{0,60}(not match|n t match|disagree)|\bmcp (method|name|param)\b/,
    hints: /header|mismatch/,
  },
  {
    kind: 'draft',
    number: -32003,
    name: 'MissingRequiredClientCapability',
    becomes: -32021,
    says: /\b(missing|requires?|required|lacks?)\b.{0,30}capabilit|capabilit.{0,30}(missing|required|not declared)/,
    hints: /capabilit/,
  },
  {
    kind: 'draft',
    number: -32004,
    name: 'UnsupportedProtocolVersion',
    becomes: -32022,
    says: /unsupported (mcp )?(protocol )?version|protocol version.{0,30}(not supported|unsupported)|supported requested/,
    hints: /version/,
  },
  {
    kind: 'local',
    number: -32001,
    name: 'RequestTimeout',
    becomes: 'RequestTimeout',
    says: /\btim(e|ed|es|ing) ?out|too (long|slow)|deadline/,
    hints: /\bslow\b/,
  },
  {
    kind: 'local',
    number: -32000,
    name: 'ConnectionClosed',
    becomes: 'ConnectionClosed',
    says: /(connection|transport).{0,12}(closed?|lost|dropped)|(closed|lost) connection|\b(dis|re)connect/,
    hints: /\bclosed\b/,
  },
  {
    kind: 'resource',
    number: -32002,
    name: 'ResourceNotFound',
    becomes: INVALID_PARAMS,
    says: /resource.{0,40}(not found|not exist|missing)|(unknown|no such|missing|non ?existent) resource/,
    hints: /not found|no such|not exist|unknown|missing/,
  },
];

/** What applications use the same numbers for. */
const OWN = /\b(session|(un)?auth\w*|forbidden|denied|token|api key|csrf|origin|host|signature|rate limit\w*|quota)\b/;

/** `HEADER_MISMATCH`, `HeaderMismatch` and `Header mismatch:` all give `header mismatch`. */
export function wordsOf(text: string): string {
  return text
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .replace(/[^A-Za-z\d]+/g, ' ')
    .toLowerCase()
    .trim();
}

export function saysOwn(words: string): boolean {
  return OWN.test(words);
}

export function meaningsOf(number: number): Meaning[] {
  return MEANINGS.filter((meaning) => meaning.number === number);
}

export function meaningNamed(name: string | undefined): Meaning | undefined {
  return MEANINGS.find((meaning) => meaning.name === name);
}

/** What 2026-07-28 means by one of the numbers that it introduced. */
export function meaningNow(number: number): Meaning | undefined {
  return MEANINGS.find(({ kind, becomes }) => kind === 'draft' && becomes === number);
}

/** The one meaning of the number that the words state. */
export function meaningSaid(number: number, words: string): Meaning | undefined {
  const said = meaningsOf(number).filter(({ says }) => says.test(words));
  return said.length === 1 && !saysOwn(words) ? said[0] : undefined;
}
