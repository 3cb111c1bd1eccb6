// What each obstacle would break, and what a person does about it.
import type { Obstacle, SessionReason, ShapeReason } from '../../analysis/http/obstacle.js';

type Wording = (name: string) => [message: string, remedy: string];

const KEY_BY_CALLER =
  "Key it by a handle that the client passes as a tool argument, or by the caller's identity in `authInfo`";
const BUILD_PER_REQUEST = 'Build the server in a function, and call that for each transport.';

const WORDING: Record<ShapeReason | SessionReason, Wording> = {
  'connected-elsewhere': () => [
    'The calls that connect this transport and hand it requests cannot be seen, or it is connected in several places.',
    'Connect it with one `server.connect(transport)` and call its `handleRequest` in this project, or serve the route with `createMcpHandler`.',
  ],
  'transport-subclass': () => [
    'A 2026-07-28 request does not pass through a transport, so it would miss what this subclass does.',
    "Move that into the route, and use the SDK's own transport.",
  ],
  'transport-hooked': (name) => [
    `A 2026-07-28 request does not pass through the transport, so it would miss what is put in \`${name}\`.`,
    'Move that into the route, before `handleRequest`.',
  ],
  'transport-reused': () => [
    'This transport is kept from one request for the next, but a 2026-07-28 request needs a server of its own.',
    'Make the transport and its server for each request, or keep them by session id.',
  ],
  'connect-shared': () => [
    'This call connects the transports of several HTTP entry points, which have to be decided one by one.',
    'Give each entry point a `connect` call of its own.',
  ],
  'no-way-through': () => [
    'A request with no session gets to this transport only in ways that cannot be opened to 2026-07-28.',
    'Test for the handshake with `isInitializeRequest(body)`, and for a session with the `mcp-session-id` header.',
  ],
  'version-list': () => [
    'The route checks the protocol version itself, and does not know 2026-07-28.',
    "Accept '2026-07-28' here, or leave the check to the SDK.",
  ],
  'method-list': () => [
    'The route lets in only the methods that it lists, and a 2026-07-28 client starts with `server/discover`.',
    "Add 'server/discover', and 'subscriptions/listen' if the server announces changes.",
  ],
  'sends-before-request': () => [
    "This is sent before the request is handled, when the client's era is not known yet.",
    'Remove it: no client is listening at that point.',
  ],
  'shared-server': () => [
    'This server outlives the request, but each 2026-07-28 request needs one of its own.',
    BUILD_PER_REQUEST,
  ],
  'shared-server-used': () => [
    'All requests share one server, and its construction cannot move into a factory because of this use of it.',
    `${BUILD_PER_REQUEST} Pass the server to the code that uses it.`,
  ],
  'shared-transport': () => [
    'This transport is made once for all clients, but each 2026-07-28 request needs a server of its own.',
    'Make the transport and its server in the route: for each request, or for each session where the server asks or pushes.',
  ],
  'effect-in-shared-build': (name) => [
    `All requests share one server. Building one for each request would repeat \`${name}\`, which may have an effect.`,
    'Run it once at start-up, outside the statements that build the server.',
  ],
  'change-outside-request': (name) => [
    'This change is announced through a server that outlives a request, so a 2026-07-28 client would never hear of it.',
    `Announce it where the change is made: from a handler, or in a plain loop over the sessions, to which the migration adds \`notify.${name}()\`.`,
  ],
  'hand-written-lane': () => [
    'This branch still serves older clients.',
    "Remove it, and pass `legacy: 'reject'` to `createMcpHandler`.",
  ],

  'id-in-handler': () => [
    'The server uses the session id. A 2026-07-28 request has none, so all such callers would count as one, or be refused.',
    `${KEY_BY_CALLER}.`,
  ],
  'id-in-route': (name) => [
    `${name ? `\`${name}\`` : 'This'} hangs on the session id. A 2026-07-28 request has none, so it would escape this, or share it with every other.`,
    "Key it by the caller's identity, such as the verified token or user.",
  ],
  'keyed-by-server': (name) => [
    `\`${name}\` is keyed by the session's server or a part of it, and each 2026-07-28 request has a new one.`,
    `${KEY_BY_CALLER}.`,
  ],
  'keyed-by-other': (name) => [
    `Transports are found by \`${name}\`, so a 2026-07-28 request could be handed to an older client's session.`,
    'Find them by the `mcp-session-id` header alone.',
  ],
  'state-in-server': (name) => [
    `\`${name}\` is changed by requests and lives as long as the server. Each 2026-07-28 request gets a new server, which would reset it.`,
    `Move it out of the code that builds the server. ${KEY_BY_CALLER}.`,
  ],
  'made-up-in-server': (name) => [
    `\`${name}\` is made up when the server is built. Each 2026-07-28 request gets a new server, so it would differ every time.`,
    `Make it once at start-up if all callers share it. Otherwise: ${KEY_BY_CALLER.replace('Key it', 'key the data')}.`,
  ],
  'library-state': (name) => [
    `\`${name}\` is made for each session, and may keep state that cannot be seen. For 2026-07-28 it would be new for each request.`,
    `Make it once at start-up. ${KEY_BY_CALLER.replace('Key it', 'Key what it keeps')}.`,
  ],
  'registers-in-request': (name) => [
    `\`${name}\` changes what this server offers. Each 2026-07-28 request gets a new server, so the change would be lost.`,
    "Record the change outside the server, by the caller's identity if it is theirs alone, and read that record when the server is built.",
  ],
  subscription: () => [
    '2026-07-28 has no `resources/subscribe`, so what this handler records, starts or refuses would not happen.',
    'Send `sendResourceUpdated` whenever the resource changes, and leave this handler empty. The SDK tells only those 2026-07-28 clients that listen for the URI.',
  ],
  'check-skipped': (name) => [
    `\`${name}\` runs only for some requests of a session. A 2026-07-28 request has no session and would get past it.`,
    "Run it for every request, before the session is looked up, on the request's own credentials.",
  ],
  'session-required': (name) => [
    `\`${name}\` turns away a request that has no session, as none has on 2026-07-28.`,
    "Decide by the request's own credentials.",
  ],
  'check-in-hook': () => [
    'This runs when a session opens. None does for a 2026-07-28 request, which would get past it.',
    'Move it into the route, before the transport is made.',
  ],
  'handshake-data': (name) => [
    `\`${name}\` is read from \`initialize\`, which 2026-07-28 clients do not send.`,
    "Take what the route needs from a header or from the caller's identity.",
  ],
  'effect-in-build': (name) => [
    `\`${name}\` may have an effect, and runs once for each session. For 2026-07-28 it would run for each request.`,
    "Run it once at start-up, in the handler that needs it, or in the transport's `onsessioninitialized`.",
  ],
  'stored-early': () => [
    'This records a session before one has opened, so every 2026-07-28 request would leave an entry behind.',
    "Record it in the transport's `onsessioninitialized`.",
  ],
  'limit-on-opening': (name) => [
    `\`${name}\` limits the opening of sessions. For 2026-07-28 every request would use it up.`,
    "Count in the transport's `onsessioninitialized`, and limit requests by the caller's identity.",
  ],
  'limit-on-session': (name) => [
    `\`${name}\` keeps count for one session. Each 2026-07-28 request would start it afresh.`,
    "Key it by the caller's identity, such as the verified token or user.",
  ],
  'set-on-opening': (name) => [
    `\`${name}\` is changed when a session opens, and handlers read it. For 2026-07-28 that would happen before each request.`,
    "Pass the value to the code that builds the server, or key it by the caller's identity and set it only where it is missing.",
  ],
  'set-in-hook': (name) => [
    `\`${name}\` is changed when a session opens, and handlers read it. None opens for a 2026-07-28 request.`,
    'Pass the value to the code that builds the server.',
  ],
  'done-on-closing': (name) => [
    `\`${name}\` is run or changed when a session closes. For 2026-07-28 that would happen after each request.`,
    'Do it only if `transport.sessionId` is set, and let the data of 2026-07-28 callers expire by time.',
  ],
  'uneven-count': (name) => [
    `\`${name}\` goes up when a session opens, but down when any transport closes, as one does after each 2026-07-28 request.`,
    'Count down only if `transport.sessionId` is set.',
  ],
};

export function wordingOf(
  { reason, name }: Obstacle<ShapeReason | SessionReason>,
  pinsPackage: boolean,
): {
  message: string;
  remedy: string;
} {
  const [message, remedy] = WORDING[reason](name ?? '');
  const pinned =
    ' SDK 2 does not let connections share a server or a stateless transport, so the package stays on SDK 1.';
  return { message: pinsPackage ? message + pinned : message, remedy };
}
