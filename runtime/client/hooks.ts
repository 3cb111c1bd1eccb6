// Puts code around a client's public methods, as a class between `Client` and its subclasses would.
import type { Client, Request, RequestOptions } from '@modelcontextprotocol/client';

type Method = (...args: never[]) => unknown;
type Methods = Record<string, Method>;
type Middleware<Inner> = Inner extends (...args: infer Args) => infer Result
  ? (inner: Inner, ...args: Args) => Result
  : never;

export type SendRequest = (request: Request, options: RequestOptions | undefined) => Promise<unknown>;

const OVERRIDES = Symbol('overrides');
const layers = new WeakSet<object>();

/** False for a test's mock, which is left as it is. */
export function isRealClient(client: Client): boolean {
  return typeof client.getProtocolEra === 'function' && has(client, 'fallbackRequestHandler');
}

/** Returns the method as it was without `middleware`. */
export function around<Name extends keyof Client>(
  client: Client,
  name: Name,
  middleware: Middleware<Client[Name]>,
): Client[Name] {
  return override(client, name, middleware) as Client[Name];
}

/** Every method of the client sends through `request`, with or without a result schema before its options. */
export function aroundRequests(
  client: Client,
  middleware: (send: SendRequest, request: Request, options: RequestOptions | undefined) => Promise<unknown>,
): void {
  type Send = (...args: unknown[]) => Promise<unknown>;
  override(client, 'request', (inner: Send, request: Request, second?: object, third?: RequestOptions) => {
    if (!second || !('~standard' in second)) return middleware(inner, request, second ?? third);
    return middleware((changed, options) => inner(changed, second, options), request, third);
  });
}

function override(client: Client, name: string, middleware: Method): Method {
  const layer = layerUnder(client);
  const sdk: Methods = Object.getPrototypeOf(layer);
  if (!has(client, OVERRIDES)) Object.defineProperty(client, OVERRIDES, { value: {}, writable: true });
  const overrides: Methods = Reflect.get(client, OVERRIDES);
  const inner = overrides[name] ?? ((...args) => sdk[name]!.apply(client, args));
  overrides[name] = (...args) => middleware(inner as never, ...args);
  // The instances of a subclass share the layer, and each has its own overrides.
  layer[name] = function (this: Client, ...args) {
    const own: Methods | undefined = Reflect.get(this, OVERRIDES);
    return (own?.[name] ?? sdk[name]!).apply(this, args);
  };
  return inner;
}

/** A prototype that inherits directly from the SDK's, so that a subclass's `super.connect()` passes through it too. */
function layerUnder(object: object): Methods {
  const parent = Object.getPrototypeOf(object);
  if (layers.has(parent)) return parent;
  if (!has(parent, 'getProtocolEra')) return layerUnder(parent);
  const layer = Object.create(parent);
  layers.add(layer);
  Object.setPrototypeOf(object, layer);
  return layer;
}

function has(object: object, key: PropertyKey): boolean {
  return Object.prototype.hasOwnProperty.call(object, key);
}
