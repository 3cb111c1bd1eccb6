// A 2026-07-28 request says in `_meta` and in its headers what a handshake used to, and the SDK checks that they agree.
import { VERSION_HEADER } from '../../catalog/http-exchange.js';
import { changeAround } from '../../effects/mutation.js';
import type { Node } from '../../syntax/nodes.js';
import { definitionOf } from '../../syntax/scope.js';
import { descendants, keyOf, methodCall, propertyOf } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { mentions } from '../syntax.js';
import { roleOf, WHOLE_BODY, withParts } from '../walk/terms.js';
import type { Event, Walk } from '../walk/walk.js';
import { eventsOf } from './outcomes.js';

const REPEATED_IN_HEADERS = /^(method|name|uri)$/;

/** The places where the route would spoil that. */
export function envelopeFaultsOf(walk: Walk): Fault[] {
  const edits = eventsOf(walk, 'write').filter((event) => spoilsMessage(event) || spoilsHeaders(walk, event));
  const checks = eventsOf(walk, 'call').filter(({ node }) => refusesOtherParams(walk, node));
  const answers = eventsOf(walk, 'answer').filter(({ node }) => sendsOwnResult(node));
  return [...edits, ...checks, ...answers].map(({ node, via }) => ({
    kind: 'envelope-lost',
    node: changeAround(node),
    via,
  }));
}

function spoilsMessage({ node, subject }: Event): boolean {
  const isMessage = subject?.kind === 'symbol' && subject.traits === WHOLE_BODY;
  const name = isMessage && node.type === 'MemberExpression' ? (keyOf(node) ?? '') : '';
  const keepsRest = mentions(changeAround(node), ({ type }) => type === 'SpreadElement');
  return REPEATED_IN_HEADERS.test(name) || (/^(_meta|params)$/.test(name) && !keepsRest);
}

function spoilsHeaders({ shared }: Walk, { node, subject, isRemoval }: Event): boolean {
  if (subject?.kind !== 'symbol' || subject.key !== shared.name('the headers') || node.type !== 'MemberExpression')
    return false;
  const name = keyOf(node);
  return name === undefined
    ? !!isRemoval && definitionOf(node.property).type !== 'Literal'
    : name.toLowerCase() === VERSION_HEADER;
}

/** A result that the route writes by itself lacks the fields that 2026-07-28 requires. */
function sendsOwnResult(answer: Node): boolean {
  const objects = descendants(answer)
    .map(definitionOf)
    .filter((node) => node.type === 'ObjectExpression');
  return objects.some((object) => propertyOf(object, 'jsonrpc') && propertyOf(object, 'result'));
}

/** A strict schema of the params has no place for `_meta`. */
function refusesOtherParams({ reached }: Walk, call: Node): boolean {
  const method = methodCall(call);
  const given = (method?.call.arguments ?? []).flatMap((each) => reached.get(each) ?? []).flatMap(([, value]) => value);
  if (!given.some(([, term]) => withParts(term).some((part) => roleOf(part) === 'params'))) return false;
  const names = (pattern: RegExp): boolean =>
    mentions(definitionOf(method!.object), (node) => node.type === 'Identifier' && pattern.test(node.name));
  return names(/^strict(Object)?$/) && !names(/^_meta$/);
}
