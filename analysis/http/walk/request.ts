// What a kind of request says in its headers and its body, and what a listener does with the request and the response.
import * as http from '../../catalog/http-exchange.js';
import { methodOfSchema, MODERN_REVISION } from '../../catalog/protocol.js';
import { nodesIn } from '../../flow/reach.js';
import { isExternal, SDK } from '../../flow/values.js';
import type { Node } from '../../syntax/nodes.js';
import { methodCall, stringOf } from '../../syntax/tree.js';
import { isResponseOfUpstream } from '../header-reads.js';
import { variableOf } from '../syntax.js';
import { runLater } from './calls.js';
import {
  type Choice,
  constant,
  From,
  isComposite,
  isNothing,
  NOTHING,
  only,
  roleOf,
  type Symbolic,
  type Term,
  textIn,
  traitsOf,
  WHOLE_BODY,
  withParts,
} from './terms.js';
import type { Walk } from './walk.js';

/** Stands for the method of an older client's answer to a question, which has none. */
export const ANSWER = 'an answer';

const LISTS_NAMES = /^(keys|entries|getOwnPropertyNames|ownKeys|stringify)$/;

export function exchange(walk: Walk, position: number): Symbolic {
  return { ...walk.symbol(`argument ${position}`, From.Exchange, 'exchange'), position };
}

export const sessionId = (walk: Walk): Symbolic => walk.symbol('the id', From.Id, 'id');
export const NO_ID = constant(undefined, From.Id);
const body = (walk: Walk): Choice => only(walk.symbol('the body', WHOLE_BODY));

/** A listener's second argument, a web-standard response, or the headers of either. */
const isOfResponse = (term: Term | undefined): boolean =>
  term?.kind === 'symbol' && (term.position === 1 || term.role === 'response');

/** What one of the protocol's headers holds. Undefined for any other name. */
export function headerValue(walk: Walk, name: Term | undefined, owner?: Term): Choice | undefined {
  const header = textIn(name)?.toLowerCase();
  if (header === http.SESSION_HEADER && isOfResponse(owner) && walk.visitor.method === 'initialize')
    return only(walk.symbol('the id that was sent', From.Id));
  if (header === http.SESSION_HEADER) return only(walk.visitor.hasSession ? sessionId(walk) : NO_ID);
  if (header !== http.VERSION_HEADER) return undefined;
  const { isModern, method } = walk.visitor;
  if (method === 'initialize') return only(constant(undefined, From.Version));
  return only(
    isModern ? constant(MODERN_REVISION, From.Version) : walk.symbol('an older version', From.Version, 'version'),
  );
}

/** Undefined where the property is nothing that the kind of request settles. */
export function readOfRequest(walk: Walk, owner: Term, key: Term, from: Node): Choice | undefined {
  const name = textIn(key) ?? '';
  const header = isComposite(owner) && owner.fields.has(name) ? undefined : headerValue(walk, key, owner);
  if (header && !isResponseOfUpstream(walk.facts, from)) return header;
  if (isComposite(owner) && roleOf(key) === 'method' && !owner.rest.length) {
    const method = walk.method();
    return method === undefined ? undefined : (owner.fields.get(method) ?? only(constant(undefined, From.Method)));
  }
  if (owner.kind !== 'symbol') return undefined;
  if (name === 'headers' && isOfResponse(owner))
    return only({ ...walk.symbol('the headers that were sent', From.Request), position: 1 });
  if (owner.role === 'exchange') {
    if (http.RESPONSE_PROPERTIES.has(name)) return only({ ...owner, position: 1 });
    if (name === 'rawHeaders') return only(walk.symbol('the raw headers', From.Request | From.Names));
    if (name === 'method') return only(walk.symbol('the verb', 0, 'verb'));
    if (http.APP_PROPERTIES.has(name)) return only(walk.symbol('the application', 0));
    if (http.LOCAL_PROPERTIES.has(name)) return only(walk.symbol('the locals', From.Request));
    if (name === 'headers') return only(walk.symbol('the headers', From.Request));
    if (http.BODY_PROPERTIES.has(name)) return body(walk);
    return http.EXCHANGE_PROPERTIES.has(name) ? only(owner) : undefined;
  }
  if (owner.role === 'params') return paramOf(walk, name);
  // A library may have parsed the body, and put it anywhere.
  const mayBeMessage = owner.traits & From.Message || (owner.traits & From.Request && !(owner.traits & From.Body));
  if (owner.role || !mayBeMessage) return undefined;
  if (owner.traits & From.Message && lacksField(walk, name)) return only(constant(undefined, From.Method));
  if (name === 'method') return only(walk.symbol('the method', From.Method, 'method'));
  if (name === 'params') return only(walk.symbol('the params', WHOLE_BODY, 'params'));
  // A notification has no id.
  if (name === 'id' && owner.traits & From.Message && walk.method()?.startsWith('notifications/'))
    return only(constant(undefined, From.Method));
  const isField = owner.key === walk.shared.name('the body') && /^\D/.test(name);
  return isField ? only(walk.symbol(`the body's ${name}`, From.Body)) : undefined;
}

/** Whether a message has no such field. Undefined where its method does not settle that. */
export function lacksField(walk: Walk, name: string): boolean | undefined {
  const method = /^(method|result|error)$/.test(name) ? walk.method() : undefined;
  return method === undefined ? undefined : (method === ANSWER) !== (name === 'result') || name === 'error';
}

function paramOf(walk: Walk, name: string): Choice {
  const isOfHandshake = http.HANDSHAKE_PARAMS.has(name);
  const traits = isOfHandshake ? From.Handshake : From.Body;
  const method = walk.method();
  const isKnown = isOfHandshake || http.CALL_PARAMS.has(name);
  // A client may add anything to its handshake, and nothing says that it would add the same to a call.
  if (!isKnown && method === 'initialize') return only(walk.symbol(`the handshake's ${name}`, From.Handshake));
  const isMissing = isKnown && method !== undefined && (method === 'initialize') !== isOfHandshake;
  if (isMissing) return only(constant(undefined, traits | From.Method));
  return only(walk.symbol(`the param ${name}`, traits));
}

/** The text of a request's `method`, by what it is compared with. */
export function methodText(walk: Walk, term: Term, other?: string): string | undefined {
  const role = roleOf(term);
  if (role !== 'method' && role !== 'verb') return textIn(term);
  if (other === undefined ? role === 'method' : http.PROTOCOL_METHOD.test(other)) return walk.method();
  if (other === undefined) return walk.verb;
  return http.HTTP_VERB.test(other)
    ? other === other.toLowerCase()
      ? walk.verb?.toLowerCase()
      : walk.verb
    : undefined;
}

export function compareWithRequest(walk: Walk, term: Term, other: Term): boolean | undefined {
  const text = textIn(other);
  if (text === undefined) return undefined;
  const role = roleOf(term);
  if (role === 'id' || role === 'newId') return /^(undefined|null)?$/.test(text) ? false : undefined;
  const own = role ? methodText(walk, term, text) : undefined;
  return own === undefined ? undefined : own === text;
}

/** The result of an operation that is not followed. If it may tell kinds of request apart, each gets its own. */
export function opaque(walk: Walk, operation: string, parts: Term[], seesBody: boolean = false): Symbolic {
  const texts = parts
    .flatMap(withParts)
    .flatMap((part) => (part.kind === 'constant' ? String(part.value) : (part.kind === 'symbol' && part.mayBe) || []));
  const traits = traitsOf(parts);
  const isOfRequest = traits & (From.Request | From.Exchange | From.Message);
  const namesHeader = (text: string): boolean =>
    text.toLowerCase().includes(http.SESSION_HEADER) || (!!(traits & From.Names) && /session|mcp/i.test(text));
  if (isOfRequest && texts.some(namesHeader)) {
    return walk.derived(`${operation} ${walk.visitor.hasSession}`, parts, From.Session | From.Request);
  }
  const namesHandshake = texts.some((text) => /initialize|clientInfo|capabilities|protocolVersion/.test(text));
  const seesParams = parts.flatMap(withParts).some((part) => roleOf(part) === 'params');
  // Clients number their requests, starting with the handshake.
  const isByNumber =
    parts.some((part) => part.kind === 'constant' && typeof part.value === 'number') &&
    parts.some((part) => part.kind === 'symbol' && part.key === walk.shared.name("the body's id"));
  // An id that is compared with a variable, or looked up, says more than what form it has.
  const isLookup =
    /^(=|in|lookup)$/.test(operation) &&
    parts.some((part) => part.kind !== 'constant' && !(traitsOf([part]) & From.Id));
  if (isLookup && traits & From.Id) return walk.derived(operation, parts, From.Session);
  const listsNames = isOfRequest && texts.some((text) => LISTS_NAMES.test(text));
  if (listsNames && !seesParams && !(traits & From.Message)) return walk.derived(operation, parts, From.Names);
  const tellsApart = (isOfRequest && namesHandshake) || seesParams || isByNumber || (seesBody && traits & From.Message);
  return tellsApart
    ? walk.derived(`${operation} ${walk.method()}`, parts, From.Method)
    : walk.derived(operation, parts);
}

export function isInstance(walk: Walk, term: Term, type: Node): Choice {
  if (term.kind === 'constant') return only(constant(false, term.traits));
  const types = walk.facts.valuesOf(type);
  const isOwnTransport = roleOf(term) === 'session' || roleOf(term) === 'newTransport';
  if (isOwnTransport && types.length && types.every((each) => isExternal(each, SDK, /Transport$/))) {
    return only(constant(types.some((each) => isExternal(each, SDK, /Streamable/))));
  }
  return only(walk.derived(`instanceof ${types.map((each) => walk.shared.name(each)).join()}`, [term]));
}

export function statusIn(terms: Term[]): number | undefined {
  const numbers = terms.flatMap(withParts).flatMap((each) => (each.kind === 'constant' ? each.value : []));
  return numbers.find((each): each is number => typeof each === 'number' && each >= 100 && each < 600);
}

/** A call of `next`, or of Fastify's `done`. */
export function callNext(walk: Walk, node: Node, [error, ...results]: Choice[]): Choice {
  walk.shared.steps.set(node, error ? 'answer' : 'plumbing');
  walk.split(error ?? NOTHING, (term) => {
    const goesOn = isNothing(term) || http.SKIPS_HANDLERS.has(textIn(term) ?? '');
    // What a library is told, and which handlers come next, are as much a part of the request as what is put on it.
    const told = [term, ...results.map((each) => walk.collapse(each))];
    if (goesOn && (results.length || maySkipHandlers(walk)))
      walk.emit('write', node, told, { subject: exchange(walk, 0) });
    walk.emit(goesOn ? 'pass' : 'answer', node);
  });
  return NOTHING;
}

function maySkipHandlers({ frames }: Walk): boolean {
  return frames.some(({ node }) =>
    nodesIn(node).some((each) => {
      return (
        each.parent.type === 'CallExpression' &&
        variableOf(each.parent.callee)?.kind === 'parameter' &&
        http.SKIPS_HANDLERS.has(stringOf(each) ?? '')
      );
    }),
  );
}

/** A method of the request or the response. Undefined where the catalog does not know it. */
export function callOnExchange(
  walk: Walk,
  node: Node,
  owner: Symbolic,
  name: string,
  args: Term[],
): Choice | undefined {
  const as = (step: 'plumbing' | 'upkeep' | 'answer', result: Choice): Choice => {
    walk.shared.steps.set(node, step);
    return result;
  };
  const [first, second] = args;
  if (!first && http.BODY_METHODS.has(name)) return as('plumbing', body(walk));
  if (http.ANSWER_METHODS.has(name)) {
    const status = statusIn(args) ?? owner.status;
    if (!http.STATUS_METHODS.has(name) || !status || status >= 300) walk.emit('answer', node, [], { status });
    return as('answer', only({ ...owner, status }));
  }
  if (!second && http.READ_METHODS.has(name)) {
    // Earlier middleware may have set a header of the response for one kind of request alone.
    const kind = isOfResponse(owner)
      ? [constant(`${walk.visitor.hasSession} ${walk.visitor.isModern}`, From.Method)]
      : [];
    const unknown = (): Choice => only({ ...opaque(walk, name, [owner, ...args, ...kind]), mayBeMissing: true });
    return as('plumbing', headerValue(walk, first, owner) ?? unknown());
  }
  // Hono's `c.set` keeps a value for later handlers, where Koa's and Express's set a header.
  if (name === 'set' && owner.position === 0 && !textIn(first)?.includes('-')) {
    walk.emit('write', node, [owner, ...args], { subject: owner });
    return NOTHING;
  }
  if (http.HEADER_METHODS.has(name)) return as(headerValue(walk, first) ? 'plumbing' : 'upkeep', only(owner));
  if (http.IDLE_METHODS.has(name)) return as('plumbing', only(owner));
  if (!http.EVENT_METHODS.has(name) || !second) return undefined;
  const event = textIn(first) ?? '';
  runLater(walk, node, second, `event ${event}`, event === 'data' ? [body(walk)] : [], /^(data|end)$/.test(event));
  return as('plumbing', only(owner));
}

/** As in `CallToolRequestSchema.safeParse(body)`, which succeeds for one method. Undefined for any other call. */
export function parseBySchema(walk: Walk, node: Node, [message = NOTHING]: Choice[]): Choice | undefined {
  const { object, name } = methodCall(node) ?? {};
  const [schema, ...others] = object && name === 'safeParse' ? walk.facts.sdkValuesOf(object) : [];
  const expected = schema && !others.length ? methodOfSchema(schema.path) : undefined;
  if (!expected) return undefined;
  const method = walk.method();
  const success = method ? constant(method === expected, From.Method) : walk.symbol(`is ${expected}`, From.Method);
  const fields = new Map([
    ['success', only(success)],
    ['data', message],
  ]);
  return only({ kind: 'object', node, fields, rest: [] });
}
