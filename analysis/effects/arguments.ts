// The few library functions whose effect depends on what they are given.
import { FILE_SYSTEM_MODULES } from '../catalog/libraries/node.js';
import type { EffectKind } from '../catalog/library.js';
import { SETUP_OPTIONS } from '../catalog/setup-options.js';
import type { Facts } from '../flow/facts.js';
import { type External, GLOBAL, isExternal, SDK, type Value } from '../flow/values.js';
import type { Invocation, Node } from '../syntax/nodes.js';
import { bindingOf, definitionOf, referencesTo } from '../syntax/scope.js';
import { bodyOf, closest, contains, descendants, isInvocation, propertyOf, textOf } from '../syntax/tree.js';
import { mayDoMoreThanGet } from './http-requests.js';

const NOTIFIES = /^(Context\.(sendNotification|mcpReq\.notify)|Server\(\)\.notification)$/;

/** Undefined where the catalog's word holds. */
export function effectKindByArguments(facts: Facts, callee: External, call?: Invocation): EffectKind | undefined {
  const { module, path } = callee;
  const [first, second] = call?.arguments ?? [];
  const isGiven = first !== undefined && first.type !== 'SpreadElement';
  if (module === SDK && NOTIFIES.test(path)) return isAboutRequest(facts, first) ? 'log' : 'unknown';
  if (isExternal(callee, GLOBAL, 'Date') && isGiven && call?.type === 'NewExpression') return 'pure';
  if (isExternal(callee, GLOBAL, /^Intl\.DateTimeFormat\(\)\.format(ToParts)?$/) && isGiven) return 'pure';
  // With `stream`, it keeps the bytes that are left over.
  if (/^TextDecoder\(\)\.decode$/.test(path) && isSet(second, 'stream')) return 'unknown';
  if (mayDoMoreThanGet(facts, callee, call) || mayDoMoreThanSetUp(facts, callee, call)) return 'unknown';
  if (!FILE_SYSTEM_MODULES.includes(module)) return undefined;
  if (/\bappendFile(Sync)?$/.test(path) && call && copiesLogLine(facts, call)) return 'log';
  if (/\bmkdir(Sync)?$/.test(path) && isSet(second, 'recursive')) return 'setup';
  // Directory entries are instances of a class, which cannot be recorded.
  return /\breaddir(Sync)?$/.test(path) && isSet(second, 'withFileTypes') ? 'query' : undefined;
}

function mayDoMoreThanSetUp(facts: Facts, callee: External, call: Invocation | undefined): boolean {
  const entry = SETUP_OPTIONS.find(({ module, path }) => isExternal(callee, module, path));
  if (!entry) return false;
  const isHarmless = (value: Value): boolean => {
    if (value.kind === 'object') return entry.options.every((name) => !facts.flow.read([value], name).length);
    // A stream that is open already. Text would name a file to open.
    return value.kind === 'external' && (value.site !== undefined || /\bstd(out|err)$/.test(value.path));
  };
  return !call?.arguments.every((each) => each.type !== 'SpreadElement' && facts.valuesOf(each).every(isHarmless));
}

/** A log file: the same function prints the very text, and goes on as if nothing had happened where the write fails. */
function copiesLogLine(facts: Facts, append: Invocation): boolean {
  const body = bodyOf(append);
  const attempt = closest(append, (each) => each.type === 'TryStatement' || each === body);
  if (attempt?.type !== 'TryStatement' || !attempt.handler || !contains(attempt.block, append)) return false;
  if (descendants(attempt.handler).some(({ type }) => /^(Throw|Return)Statement$/.test(type))) return false;
  const text = append.arguments[1] ? descendants(append.arguments[1]) : [];
  const [line, ...others] = text.flatMap((node) => (node.type === 'Identifier' && bindingOf(node)) || []);
  return (line && !others.length ? referencesTo(line) : []).some(({ parent }) => {
    const prints =
      isInvocation(parent) && facts.valuesOf(parent.callee).some((each) => isExternal(each, GLOBAL, /^console\./));
    return prints && bodyOf(parent) === body && !contains(attempt, parent);
  });
}

function isSet(options: Node | undefined, name: string): boolean {
  const literal = options && definitionOf(options);
  const value = literal?.type === 'ObjectExpression' ? propertyOf(literal, name)?.value : undefined;
  return value !== undefined && /^(true|!0)$/.test(textOf(value));
}

/** Whether a notification is a log message or progress, which belong to a request and which a replay mutes. */
function isAboutRequest(facts: Facts, notification: Node | undefined): boolean {
  const methods = notification ? facts.flow.read(facts.valuesOf(notification), 'method') : [];
  return methods.some(
    (each) => each.kind === 'constant' && /^notifications\/(message|progress)$/.test(String(each.value)),
  );
}
