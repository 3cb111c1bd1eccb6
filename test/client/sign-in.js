// An MCP server and its authorization server, on loopback. The authorization server sends `iss`, and says so.
import { once } from 'node:events';
import { createServer } from 'node:http';

/** @param issuer what the callback is told, if not the truth */
export async function serveSignIn(issuer) {
  const listener = createServer((req, res) => {
    const { pathname, searchParams } = new URL(req.url, origin);
    const reply = (body) => res.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (pathname === '/token') return reply({ access_token: 'granted', token_type: 'Bearer' });
    if (pathname === '/authorize') {
      const query = new URLSearchParams({ code: 'one', iss: issuer ?? origin });
      return res.writeHead(302, { location: `${searchParams.get('redirect_uri')}?${query}` }).end();
    }
    if (!pathname.includes('oauth-authorization-server')) return res.writeHead(404).end();
    reply({
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      response_types_supported: ['code'],
      authorization_response_iss_parameter_supported: true,
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${listener.address().port}`;
  return { origin, stop: () => listener.close() };
}
