// For a low-level handler whose result may have a wider type than SDK 2 asks for, such as `type: string` for
// `type: 'text'`. SDK 1 took any object. Declare the method's result type, such as CallToolResult, to have it checked.

/** Not checked. It also marks other values that fitted SDK 1's types, and work as before, but do not fit SDK 2's. */
export type Loose = ReturnType<JSON['parse']>;

/** The same for a handler that is declared elsewhere, or has a result type of its own. */
export function withLooseResult<Args extends unknown[]>(
  handler: (...args: Args) => object | Promise<object>,
): (...args: Args) => Loose {
  return handler;
}
