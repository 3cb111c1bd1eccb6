import { openLink } from '../server/link.js';
import type { Endpoint, Target } from '../server/target.js';

/** Sends a browser's preflight, and returns those of `needed` that the server's CORS list leaves out. */
export async function headersMissingFromCors(
  target: Target,
  { url, headers }: Endpoint,
  needed: string[],
): Promise<string[]> {
  // The link starts the server, where that is our job.
  const link = await openLink(target);
  try {
    const response = await fetch(url, {
      method: 'OPTIONS',
      redirect: 'manual',
      signal: AbortSignal.timeout(Math.ceil(Math.min(target.timeoutMs, 5000))),
      headers: {
        origin: headers.get('origin') ?? 'http://localhost',
        'access-control-request-method': 'POST',
        'access-control-request-headers': ['content-type', ...needed].join(',').toLowerCase(),
      },
    });
    await response.body?.cancel();
    const list = response.headers.get('access-control-allow-headers');
    // A server with no CORS headers at all is not meant for browsers.
    if (list === null) return [];
    const allowed = list.toLowerCase().split(/\s*,\s*/);
    return allowed.includes('*') ? [] : needed.filter((name) => !allowed.includes(name.toLowerCase()));
  } catch {
    return [];
  } finally {
    await link.close();
  }
}
