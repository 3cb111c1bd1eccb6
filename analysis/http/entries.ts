import { connectionsOf, type Entry } from '../connections.js';
import { derive } from '../facts.js';

export const httpEntriesOf = derive((facts): Entry[] =>
  connectionsOf(facts)
    .filter(({ transport }) => transport !== 'StdioServerTransport')
    .map(({ transport, site, servers }) => {
      return { kind: transport === 'SSEServerTransport' ? 'sse' : 'http', site, servers, serves: 'legacy' };
    }),
);
