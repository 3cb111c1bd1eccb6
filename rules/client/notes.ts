// What a run says about clients and error codes where it changes nothing, or where no edit restores the old behaviour.
import { negotiationOf } from '../../analysis/client/client-features.js';
import { everyClientOf } from '../../analysis/client/clients.js';
import { type ClientChange, clientChangesOf } from '../../analysis/error-codes/client-changes.js';
import { movedCodesOf } from '../../analysis/error-codes/codes.js';
import { ownResourceCodesOf } from '../../analysis/error-codes/own-codes.js';
import type { Facts } from '../../analysis/flow/facts.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import { excerptOf } from '../../analysis/syntax/tree.js';
import type { Options } from '../rule.js';
import { CODE_LABELS } from './code-labels.js';

interface Note {
  node: Node;
  message: string;
}

const CHANGES: Record<ClientChange['kind'], string> = {
  oauth:
    "SDK 2's sign-in refuses a token endpoint that is neither https nor loopback, and metadata whose `issuer` is not the address that it came from. It rejects where saving refreshed tokens or reaching the metadata fails. It registers with an `application_type`, and a refused registration is not an OAuthError.",
  'no-discovery-state':
    'This provider has no `saveDiscoveryState` and `discoveryState`, so SDK 2 warns at each sign-in that it cannot tie the callback to its authorization server. Keep that state beside the code verifier.',
  'no-expected-issuer':
    "Without `expectedIssuer`, the MCP server decides who receives these credentials, and SDK 2 warns of it. Give your authorization server's address.",
  'authorization-header':
    "SDK 2 sends the provider's token in place of an Authorization header in `requestInit`. SDK 1 preferred the header.",
  redirects:
    "SDK 2 does not follow a redirect to another origin, so that your headers stay with this one. Use the server's final address, or give the transport `redirectPolicy: 'follow'`.",
  'zod-error':
    'A result that does not fit its schema no longer rejects with a ZodError. Its message starts with "Invalid result".',
  'foreign-client':
    "This client is made by your callers, so it behaves as SDK 2's does: a list has every page, an error's message has no number, and a timeout is an SdkError.",
  'constructor-name': "The classes of SDK 2's errors have other names. Use `instanceof` instead of `constructor.name`.",
};

const SENT_AS_INVALID_PARAMS =
  'SDK 2 sends -32002 as -32602. If clients must tell this error apart, give it another number.';

export function clientNotesOf(facts: Facts, { sdkOnly }: Options): Note[] {
  return [
    ...doubtfulCodes(facts),
    ...ownResourceCodesOf(facts).map((node) => ({ node, message: SENT_AS_INVALID_PARAMS })),
    ...(sdkOnly ? [] : handshakesFirst(facts)),
    ...clientChangesOf(facts).map(({ node, kind }) => ({ node, message: CHANGES[kind] })),
  ];
}

function doubtfulCodes(facts: Facts): Note[] {
  return movedCodesOf(facts).flatMap(({ node, action, meaning: { kind, number, name, becomes } }) => {
    const now = kind === 'local' ? `SdkErrorCode.${becomes}` : becomes;
    const message = `${number} is left as it is. If it stands for ${CODE_LABELS[name]}, that is now ${now}.`;
    return action === 'doubt' ? { node, message } : [];
  });
}

function handshakesFirst(facts: Facts): Note[] {
  return everyClientOf(facts)
    .flatMap((client) => negotiationOf(facts, client)?.needsHandshake ?? [])
    .map((node) => ({
      node,
      message: `${excerptOf(node)} needs the legacy handshake, so this client tries that first, and speaks 2026-07-28 only to servers that refuse it.`,
    }));
}
