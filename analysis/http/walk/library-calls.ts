// Calls that are not followed. Each is noted as an event, and its result stays symbolic.
import { SESSION_HEADER } from '../../catalog/http-exchange.js';
import { isReadingMethod } from '../../effects/built-ins.js';
import { callsWithTrait, effectKindAt } from '../../effects/calls.js';
import { mutationAt } from '../../effects/mutation.js';
import { GLOBAL, isExternal, SDK, type Value } from '../../flow/values.js';
import type { Invocation, Node } from '../../syntax/nodes.js';
import { definitionOf } from '../../syntax/scope.js';
import { methodCall, stringOf } from '../../syntax/tree.js';
import { mentions } from '../syntax.js';
import { callValue, runLater } from './calls.js';
import { isMadeInWalk } from './places.js';
import { opaque } from './request.js';
import {
  type Choice,
  constant,
  From,
  isComposite,
  only,
  roleOf,
  type Term,
  traitsOf,
  WHOLE_BODY,
  withParts,
} from './terms.js';
import type { Walk } from './walk.js';

export function callLibrary(walk: Walk, node: Invocation, terms: Term[], args: Choice[]): Choice {
  const { facts } = walk;
  const kind = effectKindAt(facts, node);
  const last = args.at(-1);
  const [one, other] = terms.slice(-2).map((term) => (traitsOf([term]) & From.Clock ? undefined : walk.keyOf(term)));
  if (one && one === other && callsWithTrait(facts, node, 'comparesBytes')) return only(constant(true));
  const [changed, ...sources] =
    mutationAt(facts, node)?.target === node.arguments[0] ? args.map((each) => walk.collapse(each)) : [];
  if (changed) {
    if (isComposite(changed) && isMadeInWalk(walk, changed)) changed.rest.push(...sources);
    else walk.emit('write', node, terms, { subject: changed });
    return only(changed);
  }
  if (callsWithTrait(facts, node, 'carriesContext')) {
    // Where the id goes from here is traced by itself.
    const parts = withParts(terms[2] ?? constant(undefined)).filter(
      (each) => !isComposite(each) && !(traitsOf([each]) & From.Id),
    );
    walk.emit(
      'write',
      node,
      parts.filter((each) => roleOf(each) !== 'exchange'),
      { subject: walk.symbol('the locals', From.Request) },
    );
  }
  if (last && callsWithTrait(facts, node, 'callsBackNow'))
    return callValue(walk, node, last, [only(walk.symbol('a span', 0))]);

  const isLibrarys = (callee: Value): boolean => callee.kind === 'external' && callee.module !== GLOBAL;
  const isOwn = isReadingMethod(facts, node) || !facts.valuesOf(node.callee).some(isLibrarys);
  const isMessageSchema = facts
    .valuesOf(node.callee)
    .some((each) => isExternal(each, SDK, /^(is)?JSONRPC(?!.*Response|Error)/));
  const clock = callsWithTrait(facts, node, 'clock') ? [walk.symbol('now', From.Clock)] : [];
  const isIdle =
    kind === 'log' || (kind === 'pure' && (isOwn || !(traitsOf(terms) & (From.Request | From.Body | From.Exchange))));
  const cannotFail =
    (isIdle && !callsWithTrait(facts, node, 'throwsOnBadInput')) ||
    clock.length > 0 ||
    callsWithTrait(facts, node, 'random');
  if (!cannotFail) note(walk, node, terms);
  if (callsWithTrait(facts, node, 'readsBody') && terms.some((each) => roleOf(each) === 'exchange'))
    return only(walk.symbol('the body', WHOLE_BODY));
  const isOfText =
    kind === 'pure' &&
    !/^(includes|indexOf|has|get|find)$/.test(
      traitsOf(terms.slice(0, 1)) & From.Id ? '' : (methodCall(node)?.name ?? ''),
    );
  const result = opaque(
    walk,
    isOfText ? 'call' : 'lookup',
    [...terms, ...clock, ...headerNamedBy(walk, node)],
    !(kind === 'pure' && isOwn) && kind !== 'log' && !isMessageSchema,
  );
  result.mayBeMissing = methodCall(node)?.name === 'get' && (traitsOf(terms) & From.Request) !== 0;
  // What the SDK is given, it calls when a request asks for that.
  if (kind === 'register') return only(result);
  for (const term of terms.slice(1)) {
    if (term.kind === 'function' || /^(resolve|reject)$/.test(roleOf(term) ?? '')) {
      runLater(
        walk,
        node,
        term,
        result.key,
        [0, 1, 2].map((index) => only(walk.derived(`given ${index}`, [result]))),
        kind === 'log',
      );
    }
  }
  // Middleware that is called by hand goes on to `next` unless it refuses.
  if (args.length > 2 && terms.slice(-3).every((each) => roleOf(each) === 'exchange')) walk.emit('pass', node);
  return only(result);
}

/** A call that is not followed. It may throw. */
export function note(walk: Walk, node: Node, terms: Term[]): Choice {
  const result = walk.derived('call', terms, traitsOf(terms) & From.Id ? From.Session : 0);
  const throws = walk.conditions.atom(`throws ${result.key}`, result.traits & ~From.Id, node);
  walk.emit('call', node, terms, { throws });
  walk.raise(node, throws);
  return only(result);
}

/** A schema of the headers tells whether there is a session, as a read of that header does. */
function headerNamedBy({ facts }: Walk, call: Invocation): Term[] {
  const sites = facts.valuesOf(call.callee).flatMap((callee) => (callee.kind === 'external' && callee.site) || []);
  const schema = methodCall(call)?.object;
  const isNamed = (node: Node): boolean => stringOf(node)?.toLowerCase() === SESSION_HEADER;
  const isTold =
    schema &&
    [definitionOf(schema), ...sites.filter((site) => !facts.flow.edgesFrom(site).length)].some((each) =>
      mentions(each, isNamed),
    );
  return isTold ? [constant(SESSION_HEADER)] : [];
}
