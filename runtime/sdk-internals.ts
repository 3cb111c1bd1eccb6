// Every private member of the SDK that the server runtime uses, where no public API serves.
import type * as sdk from '@modelcontextprotocol/server';

type Method = (...args: unknown[]) => unknown;
type OfServer = { _negotiatedProtocolVersion: string | undefined; _jsonSchemaValidator: sdk.jsonSchemaValidator };
type OfRegistry = { _registeredTools: object; _createRegisteredPrompt: Method };
type OfHttp = { _maxRequestBodySize: number; _enableJsonResponse: boolean };
type Internals = OfServer & OfRegistry & OfHttp & { _invokeInputRequiredCapableHandler: Method; _onstdinclose: Method };

/** Gives access to the named members, or throws, because a renamed one would otherwise fail silently. */
export function internals<Name extends keyof Internals>(owner: object, ...names: Name[]): Pick<Internals, Name> {
  const missing = names.find((name) => !(name in owner));
  if (!missing) return owner as Internals;
  throw new Error(`mcp-runtime needs ${missing}, which this MCP SDK lacks. Pin the SDK, or run a newer mcp-migrate.`);
}

/** SDK 2 closes a stdio transport when its input ends, which loses the answers to piped requests. SDK 1 did not. */
export function withOpenInput<Stdio extends object>(transport: Stdio): Stdio {
  const isFake = !Object.keys(transport).some((name) => name.startsWith('_'));
  if (!isFake) internals(transport, '_onstdinclose')._onstdinclose = () => {};
  return transport;
}
