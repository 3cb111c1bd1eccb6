/**
 * For a low-level handler whose result has a wider type than SDK 2 asks for, such as `type: string` for `type: 'text'`.
 * It checks types as SDK 1 did. Once the handler is declared to return the method's result type, this call can go.
 */
export function withLooseResult<Args extends unknown[], Returned>(
  handler: (...args: Args) => object | Promise<object>,
): (...args: Args) => Returned {
  return handler as (...args: Args) => Returned;
}
