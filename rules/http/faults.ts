// What each fault of a route would break, and what a person does about it.
import type { Fault, ProofFault, ShapeFault } from '../../analysis/http/fault.js';
import { placeOfAssumption } from '../../analysis/project/assumptions.js';
import type { Report } from '../rule.js';
import { code, trailOf } from '../trail.js';

/** `%` stands for the code that is at fault. */
type Wording = [message: string, remedy: string];

const BY_CALLER = "by a handle that the client passes as a tool argument, or by the caller's identity in `authInfo`";
const ONLY_IF_LOGGED = 'An assumption is right only if the id just goes to a log.';
const BUILD_PER_REQUEST = 'Build the server in a function, and call that for each transport.';

export const SHAPE_WORDING: Record<ShapeFault, Wording> = {
  'connected-elsewhere': [
    'The calls that connect this transport and hand it requests cannot be seen, or it is connected in several places.',
    'Connect it with one `server.connect(transport)` and call its `handleRequest` in the same route, not in another middleware, or serve the route with `createMcpHandler`.',
  ],
  'transport-subclass': [
    'A 2026-07-28 request does not pass through a transport, so it would miss what this subclass does.',
    "Move that into the route, and use the SDK's own transport.",
  ],
  'transport-hooked': [
    'A 2026-07-28 request does not pass through the transport, so it would miss what is put in %.',
    'Move that into the route, before `handleRequest`.',
  ],
  'transport-reused': [
    'This transport is kept from one request for the next, but a 2026-07-28 request needs a server of its own.',
    'Make the transport and its server for each request, or keep them by session id.',
  ],
  'connect-shared': [
    'This call connects the transports of several HTTP entry points, which have to be decided one by one.',
    'Give each entry point a `connect` call of its own.',
  ],
  'no-way-through': [
    'A request with no session gets to the transport only in ways that cannot be opened to 2026-07-28.',
    'Test for the handshake with `isInitializeRequest(body)`, and for a session with the `mcp-session-id` header.',
  ],
  'too-complex': [
    'The route to this transport has too many branches to follow, so it is not shown to be safe for 2026-07-28.',
    'Give the endpoint a route of its own, and pass its helpers the values that they need in place of the request.',
  ],
  'unseen-middleware': [
    '% cannot be followed, and may treat the handshake or a session differently from a 2026-07-28 request.',
    'Make it apply to every request alike, or write that part as middleware of your own.',
  ],
  'version-list': [
    'The route checks the protocol version itself, and does not know 2026-07-28.',
    "Accept '2026-07-28' here, or leave the check to the SDK.",
  ],
  'envelope-lost': [
    '% would drop or contradict what 2026-07-28 adds to a message, such as `_meta`, the `Mcp-*` headers or `resultType`, so the call would fail.',
    'Keep `params._meta` and those headers as they come, and leave it to the server to answer and to rename a tool.',
  ],
  'response-rewritten': [
    '% changes the response as it is sent. A 2026-07-28 response is sent in other pieces, and would get past it.',
    'Change the result in the handler.',
  ],
  'method-list': [
    'The route decides by the method, and would turn away `server/discover`, which 2026-07-28 clients start with.',
    "Treat 'server/discover' as you treat 'initialize', and allow 'subscriptions/listen' if the server announces changes.",
  ],
  'sends-before-request': [
    "This is sent before the request is handled, when the client's era is not known yet.",
    'Remove it: no client is listening at that point.',
  ],
  'shared-server': [
    'This server outlives the request, but each 2026-07-28 request needs one of its own.',
    BUILD_PER_REQUEST,
  ],
  'shared-server-used': [
    'All requests share one server, and its construction cannot move into a factory because of this use of it.',
    `${BUILD_PER_REQUEST} Pass the server to the code that uses it.`,
  ],
  'shared-transport': [
    'This transport is made once for all clients, but each 2026-07-28 request needs a server of its own.',
    'Make the transport and its server in the route: for each request, or for each session where the server asks or pushes.',
  ],
  'effect-in-shared-build': [
    'All requests share one server. Building one for each request would repeat %, which may have an effect.',
    'Run it once at start-up, outside the statements that build the server.',
  ],
  'change-outside-request': [
    'This change is announced through a server that outlives a request, so a 2026-07-28 client would never hear of it.',
    'Announce it where the change is made: from a handler, or in a plain loop over the sessions, to which the migration adds a `notify` call.',
  ],
  'hand-written-lane': [
    'This branch still serves older clients.',
    "Remove it, and pass `legacy: 'reject'` to `createMcpHandler`.",
  ],
};

export const PROOF_WORDING: Record<ProofFault, Wording> = {
  'check-skipped': [
    '% may turn a caller away, and runs only for the handshake or in a session. A 2026-07-28 request is neither, and would get past it.',
    "Run it for every request, on the request's own credentials.",
  ],
  'effect-skipped': [
    '% may have an effect, and runs only for the handshake or in a session. It would not run for a 2026-07-28 request.',
    'Run it for every request, before the session is looked up, or in the handler that needs it.',
  ],
  'session-required': [
    '% turns away a request that has no session, as none has on 2026-07-28.',
    "Decide by the request's own credentials.",
  ],
  'handshake-data': [
    '% depends on what `initialize` says, which 2026-07-28 clients do not send.',
    "Take what the route needs from a header or from the caller's identity.",
  ],
  'limit-by-sessions': [
    "% looks for the caller's other sessions. A 2026-07-28 client has none, so it would escape this rule.",
    "Keep what the rule needs by the caller's identity, and apply it to every request.",
  ],
  'keyed-by-other': [
    "% finds a transport by something other than the session id, so a 2026-07-28 request could be handed to an older client's session.",
    'Find transports by the `mcp-session-id` header alone.',
  ],

  'state-in-server': [
    '% is changed by requests and lives as long as the server. Each 2026-07-28 request gets a new server, which would reset it.',
    `Move it out of the code that builds the server. Key it ${BY_CALLER}.`,
  ],
  'made-up-in-server': [
    '% is read when the server is built, and handlers use the result. Each 2026-07-28 request gets a new server, so it could differ every time.',
    `Read it in the handler that needs it, or once at start-up if all callers share it. Key what has to last ${BY_CALLER}.`,
  ],
  'library-state': [
    '% is made with the server, and may keep state that cannot be seen. For 2026-07-28 it would be new for each request.',
    `Make it once at start-up. Key what it keeps ${BY_CALLER}.`,
  ],
  'lost-state': [
    '% cannot be followed, and may change an object that is made with the server. For 2026-07-28 that would be new for each request.',
    'Make that object once at start-up, or pass this call a copy of it.',
  ],
  'registers-in-request': [
    '% changes what this server offers. Each 2026-07-28 request gets a new server, so the change would be lost.',
    "Record the change outside the server, by the caller's identity if it is theirs alone, and read that record when the server is built.",
  ],
  'closed-by-handler': [
    "% ends the caller's session, after which its calls are refused. A 2026-07-28 caller's next call would be served.",
    "Record the sign-out by the caller's identity, and check that record for every request.",
  ],
  'keyed-by-server': [
    "% is keyed by the session's server or a part of it, and each 2026-07-28 request has a new one.",
    `Key it ${BY_CALLER}.`,
  ],

  'effect-on-opening': [
    '% may have an effect, and runs once for each session. For 2026-07-28 it would run for each request.',
    'Run it once at start-up, or in the handler that needs it.',
  ],
  'limit-on-opening': [
    '% limits the opening of sessions. For 2026-07-28 every request would use it up.',
    "Limit requests in its place, by the caller's identity and before the session is looked up.",
  ],
  'set-on-opening': [
    '% is changed when a session opens, and handlers read it. For 2026-07-28 that would happen before each request.',
    "Pass the value to the code that builds the server, or key it by the caller's identity and set it only where it is missing.",
  ],
  'method-replaced': [
    "% applies only to an answer, a subscription, a log level or a session's stream. 2026-07-28 sends none of those as such, and would get past it.",
    "Apply it to every request, or move it into the server's handler.",
  ],
  'callback-differs': [
    'A library goes by %, which is not the same for the handshake, a request in a session and a 2026-07-28 request.',
    'Have the library treat every request alike, or write that part as middleware of your own.',
  ],
  'checked-once': [
    '% is checked only when a session opens, and a handler or another route changes it. A 2026-07-28 client would be checked again at its next call.',
    'Check it for every request, so that both eras are treated alike.',
  ],
  'effect-of-other-verb': [
    '% is run or changed when a client ends its session or opens its stream, with DELETE or GET. A 2026-07-28 client sends neither, so that would not happen.',
    'Do it in the handler that needs it, or in a tool that clients call when they are done.',
  ],
  'time-limit': [
    'This timer ends a session by who the caller is. A 2026-07-28 caller has no session, and would have no such limit.',
    "Keep the deadline by the caller's identity, and check it for every request.",
  ],
  'marked-on-opening': [
    '% marks only requests with no session, and later code goes by it. Every 2026-07-28 request would have the mark.',
    'Set it for every request, or make the code that reads it test what it needs by itself.',
  ],
  'done-on-closing': [
    '% is run or changed when a session closes. For 2026-07-28 that would happen after each request.',
    'Do it only if `transport.sessionId` is set, and let the data of 2026-07-28 callers expire by time.',
  ],
  'stored-early': [
    'This records a session before one has opened, so every 2026-07-28 request would leave an entry behind.',
    "Record it in the transport's `onsessioninitialized`.",
  ],

  'check-in-hook': [
    '% is checked when a session opens. None does for a 2026-07-28 request, which would get past it.',
    'Move it into the route, before the transport is made.',
  ],
  'effect-in-hook': [
    '% is run or changed when a session opens or is ended. None opens for a 2026-07-28 request, so that would not happen.',
    'Do it in the handler that needs it, or pass the value to the code that builds the server.',
  ],
  'id-in-handler': [
    'The server uses the session id. A 2026-07-28 request has none, so all such callers would count as one, or be refused.',
    `Key it ${BY_CALLER}.`,
  ],
  'id-in-other-route': [
    '% serves only callers with an open session. A 2026-07-28 client has none, so it could no longer use this route.',
    "Decide by the request's own credentials.",
  ],
  'header-in-settings': [
    '% reads a header whose name comes from the settings. It may be the session header, which 2026-07-28 requests lack.',
    "Write the header's name in the code.",
  ],
  'id-in-route': [
    '% depends on the session or its id. A 2026-07-28 request has neither, so it would escape this, or share it with every other.',
    "Key it by the caller's identity, such as the verified token or user.",
  ],

  'effect-each-round': [
    "Whether or how % happens depends on the request's method or body. A 2026-07-28 call that asks is several requests, so it would happen for each of them.",
    'Move it into the handler, after the last question.',
  ],
};

const STAYS = ' SDK 2 does not let connections share a server or a stateless transport, so the package stays on SDK 1.';

/** A report that still lacks the entries which it blocks. */
export function reportOf(fault: Fault, pinsPackage: boolean): Report<never> {
  const { kind, node, subject = node, via = [], leadsTo = [], liftedBy: [lift] = [], assumeAt = node } = fault;
  const [message, remedy] = { ...SHAPE_WORDING, ...PROOF_WORDING }[kind];
  const [first = node, ...calls] = [...via, node, ...leadsTo];
  return {
    node,
    messageId: kind,
    message: message.replace('%', () => code(subject)) + (pinsPackage ? STAYS : ''),
    remedy: kind.startsWith('id-in-') && lift === 'no-effect' ? `${remedy} ${ONLY_IF_LOGGED}` : remedy,
    ...(calls.length > 0 && { trail: trailOf({ node: first, label: code(first).slice(1, -1) }, calls) }),
    ...(lift && { assumption: { kind: lift, above: placeOfAssumption(assumeAt) } }),
    ...(pinsPackage && { pinsPackage }),
  };
}
