import type { Facts } from '../flow/facts.js';
import { RUNTIME } from '../flow/values.js';
import { optionOf } from '../server/connections.js';
import { type Server, serversAt } from '../server/servers.js';
import { textOf } from '../syntax/tree.js';

/**
 * What a migrated server does over HTTP when a handler that is not replayable asks.
 * `holds`: it waits in memory. `fails`: the request fails.
 */
export type Holding = 'holds' | 'fails';

/** Undefined where the server is not yet wrapped. */
export function holdingOf(facts: Facts, server: Server): Holding | undefined {
  const call = facts.libraryCalls(RUNTIME, /^withInputRounds$/).find(({ site: { arguments: args } }) => {
    return args[0] && serversAt(facts, args[0]).includes(server);
  });
  if (!call) return undefined;
  const hold = optionOf(call.site, 'hold');
  return hold && textOf(hold) !== 'true' ? 'fails' : 'holds';
}
