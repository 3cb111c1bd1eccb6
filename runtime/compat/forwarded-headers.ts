// A 2026-07-28 caller's headers describe its own request. A server upstream refuses them on any other.

function isAboutCaller(name: string, value: unknown): boolean {
  if (/^mcp-protocol-version$/i.test(name)) return String(value) >= '2026-07-28';
  return /^mcp-(method|name|param-.+)$/i.test(name);
}

/** Takes headers in any form that `fetch` does. Later changes to a plain object still show through. */
export function withoutProtocolHeaders<Given>(headers: Given): Given {
  if (typeof headers !== 'object' || headers === null) return headers;
  if (Symbol.iterator in headers) {
    const pairs = Array.from(headers as Iterable<[string, string]>);
    const kept = pairs.filter(([name, value]) => !isAboutCaller(name, value));
    if (kept.length === pairs.length) return headers;
    return (Array.isArray(headers) ? kept : new Headers(kept)) as Given;
  }
  const fields = headers as Record<string, unknown>;
  const isKept = (name: string | symbol): name is string =>
    typeof name === 'string' && name in fields && !isAboutCaller(name, fields[name]);
  return new Proxy({} as Given & object, {
    ownKeys: () => Object.keys(fields).filter(isKept),
    get: (_, name) => (isKept(name) ? fields[name] : undefined),
    getOwnPropertyDescriptor: (_, name) =>
      isKept(name) ? { value: fields[name], enumerable: true, configurable: true } : undefined,
  });
}
