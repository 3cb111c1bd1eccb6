// Decides what each error number between -32000 and -32004 means where it stands.
import { derive, type Facts } from '../flow/facts.js';
import type { Constant } from '../flow/values.js';
import { handlersOf } from '../server/handlers.js';
import { serversOf } from '../server/servers.js';
import type { Node } from '../syntax/nodes.js';
import { contains, isWritten, keyOf, numberOf, withWrappers } from '../syntax/tree.js';
import { requestsBehind, requestsOf } from './caught.js';
import { alternativesOf, type Check, checkOf, errorOf, isSent } from './checks.js';
import { commentsAt, messageBeside, nameOfNumber, wordsAround } from './evidence.js';
import { INVALID_PARAMS, type Meaning, meaningNamed, meaningSaid, meaningsOf, saysOwn, wordsOf } from './meanings.js';
import { hasSdk1Clients, localCodeUsesOf, restoresErrors } from './restored.js';

export interface MovedCode {
  /** The number or, in a check, whatever stands for it. */
  node: Node;
  meaning: Meaning;
  /**
   * `extend` keeps the old number beside the new one, for peers that still send it. `doubt` changes nothing.
   * `unmet` is a check for a timeout or a closed connection that SDK 2's errors do not pass.
   */
  action: 'replace' | 'extend' | 'doubt' | 'unmet';
  check?: Check;
}

type Verdict = Pick<MovedCode, 'meaning' | 'action'> | undefined;

/** One literal, and what it means by its own name or message. */
interface Source {
  node: Node;
  number: number;
  verdict: Verdict;
}

export const movedCodesOf = derive((facts): MovedCode[] => [...movedNumbersIn(facts), ...unmetNamesIn(facts)]);

function movedNumbersIn(facts: Facts): MovedCode[] {
  const literals = facts.files
    .flatMap((file) => file.nodesOf('UnaryExpression'))
    .filter((node) => meaningsOf(numberOf(node) ?? 0).length);
  if (!literals.length) return [];
  const sources = literals
    .filter((node) => !checkOf(node))
    .map((node): Source => ({ node, number: numberOf(node)!, verdict: judgeSource(facts, node) }));
  const checks = facts.files.flatMap(({ nodes }) =>
    nodes.map((node) => numberCheckOf(facts, node)).filter((each) => each !== undefined),
  );

  const isReceived = ({ node }: Source): boolean =>
    checks.some(({ check, literal }) => literal === node && check.form !== 'assertion');
  // The SDK sends -32602 for -32002 anyway, so a constant that also recognises old peers keeps its value.
  const changed = sources.filter((source) => {
    const kind = source.verdict?.meaning.kind;
    if (kind === 'local') return source.verdict?.action === 'doubt' && missesLocalErrors(facts);
    return kind === 'draft' || (kind === 'resource' && !isReceived(source) && !hasSdk1Clients(facts));
  });
  const checked = checks.flatMap(({ check, literal }) => {
    if (changed.some(({ node }) => node === literal)) return [];
    const verdict = judgeCheck(facts, check, literal, sources);
    return verdict && !acceptsNewCode(facts, check, verdict.meaning) ? { node: check.code, check, ...verdict } : [];
  });
  return [...changed.map(({ node, verdict }) => ({ node, ...verdict! })), ...checked];
}

/** Whether the project's requests fail with SDK 2's errors once it is migrated. */
function missesLocalErrors(facts: Facts): boolean {
  return [...requestsOf(facts).keys()].some(({ file }) => !facts.isTest(file)) && !restoresErrors(facts);
}

/** `ErrorCode.RequestTimeout` or `ConnectionClosed`, other than sent, in a library whose callers make the client. */
function unmetNamesIn(facts: Facts): MovedCode[] {
  const uses = localCodeUsesOf(facts).filter((node) => !facts.isTest(node.file) && !isSent(node));
  if (!uses.length || (serversOf(facts).length ? !missesLocalErrors(facts) : restoresErrors(facts))) return [];
  return uses.flatMap((node): MovedCode[] => {
    const meaning = meaningNamed(keyOf(node));
    const newCode = new RegExp(`^SdkErrorCode\\.${meaning?.name}$`);
    const isMended = node.file.nodesOf('MemberExpression').some((each) => facts.sdkValuesOf(each, newCode).length);
    return meaning && !isMended ? [{ node, meaning, action: 'unmet' }] : [];
  });
}

/** A check for one of the numbers, written out or through a constant. */
function numberCheckOf(facts: Facts, node: Node): { check: Check; literal: Node } | undefined {
  if (node.type !== 'UnaryExpression' && node.type !== 'Identifier' && node.type !== 'MemberExpression') return;
  const check = checkOf(node);
  if (!check) return undefined;
  const [only, ...others] = facts.valuesOf(node);
  if (only?.kind !== 'constant' || others.length || !meaningsOf(Number(only.value)).length) return undefined;
  return namesConstant(node, only) ? { check, literal: only.node } : undefined;
}

/** False for the `error.code` that a number flows into. */
function namesConstant(node: Node, constant: Constant): boolean {
  if (node === constant.node) return true;
  const name = node.type === 'MemberExpression' ? keyOf(node) : node.type === 'Identifier' ? node.name : undefined;
  return !isWritten(node) && !/^(error |err )?code$/.test(wordsOf(name ?? 'code'));
}

function judgeSource(facts: Facts, node: Node): Verdict {
  const number = numberOf(node)!;
  const tiers = [nameOfNumber(node), messageBeside(node), commentsAt(node)].filter(Boolean);
  const [nearest = ''] = tiers;
  const meaning =
    meaningSaid(number, nearest) ?? (isInResourceRead(facts, node) ? notFound(number, nearest) : undefined);
  // A table from numbers to texts is looked up by what old peers send too.
  const { parent } = withWrappers(node);
  const isKey = parent.type === 'Property' && contains(parent.key, node);
  if (meaning) return { meaning, action: isKey && meaning.kind !== 'draft' ? 'doubt' : 'replace' };
  return saysOwn(nearest) ? undefined : doubtAbout(number, tiers);
}

function notFound(number: number, words: string): Meaning | undefined {
  return meaningsOf(number).find(({ kind, hints }) => kind === 'resource' && hints.test(words));
}

function isInResourceRead(facts: Facts, node: Node): boolean {
  return handlersOf(facts).some(({ method, bodies }) => {
    return method === 'resources/read' && bodies.some((body) => contains(body, node));
  });
}

function doubtAbout(number: number, tiers: string[]): Verdict {
  const meaning = meaningsOf(number).find(({ kind, says, hints }) => {
    return tiers.some((words) => says.test(words) || (kind === 'draft' && hints.test(words)));
  });
  return meaning && { meaning, action: 'doubt' };
}

function judgeCheck(facts: Facts, check: Check, literal: Node, sources: Source[]): Verdict {
  const number = numberOf(literal)!;
  const isNamed = literal !== check.code;
  const name = isNamed ? nameOfNumber(literal) : '';
  const tiers = name ? [name] : wordsAround(check);
  const telling = tiers.find((words) => saysOwn(words) || meaningSaid(number, words));
  const said = telling ? meaningSaid(number, telling) : undefined;
  // A name such as NOT_FOUND leaves it to where the error comes from.
  const isVague = !name || meaningsOf(number).some(({ kind, hints }) => kind !== 'draft' && hints.test(name));
  if (!said && (telling || !isVague)) return undefined;

  const error = errorOf(check);
  const requests = error ? requestsBehind(facts, error) : [];
  const isSdkError = requests.length > 0;
  const isOnWire = !isSdkError && !!error && isAnswerOnWire(error);
  const sent = sources.filter((source) => source.number === number && !facts.isTest(source.node.file));
  const moved = sent.flatMap(({ verdict }) => (verdict?.action === 'replace' ? verdict.meaning : []));
  const projectMeaning = moved.length === sent.length && new Set(moved).size === 1 ? moved[0] : undefined;
  const isAssertion = check.form === 'assertion';

  const byOrigin = meaningsOf(number).find(({ kind }) => {
    if (kind === 'resource') return requests.some((path) => path.endsWith('readResource'));
    return kind === 'local' && isSdkError && !(isAssertion && sent.length);
  });
  if (name && !said && !byOrigin) return undefined;
  const meaning = said ?? byOrigin ?? (projectMeaning?.kind === 'local' ? undefined : projectMeaning);
  if (!meaning) {
    const unexplained = isSdkError && !sent.length && meaningsOf(number).find(({ kind }) => kind === 'draft');
    return unexplained ? { meaning: unexplained, action: 'doubt' } : doubtAbout(number, tiers);
  }
  switch (meaning.kind) {
    case 'draft':
      // What the project itself sends and keeps, its checks must go on matching.
      return { meaning, action: isNamed || (isAssertion && sent.length && !moved.length) ? 'doubt' : 'replace' };
    case 'resource':
      if (isAssertion && serversOf(facts).length) return { meaning, action: 'replace' };
      if (hasSdk1Clients(facts) && !isOnWire) return undefined;
      return { meaning, action: isAssertion ? 'doubt' : 'extend' };
    case 'local':
      if (isOnWire || facts.isTest(check.site.file) || !missesLocalErrors(facts)) return undefined;
      return { meaning, action: isSdkError ? 'unmet' : 'doubt' };
  }
}

/** `message.error.code` is what a peer sent, which SDK 2 does not change. */
function isAnswerOnWire(error: Node): boolean {
  return error.type === 'MemberExpression' && keyOf(error) === 'error';
}

function acceptsNewCode(facts: Facts, check: Check, { kind, becomes }: Meaning): boolean {
  const path = kind === 'resource' ? /\.InvalidParams$/ : new RegExp(`^SdkErrorCode\\.${becomes}$`);
  const number = kind === 'resource' ? INVALID_PARAMS : becomes;
  return alternativesOf(check).some((node) => {
    return facts.constantsOf(node).includes(number) || facts.sdkValuesOf(node, path).length > 0;
  });
}
