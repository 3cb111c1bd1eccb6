import type { Server } from '@modelcontextprotocol/server';
import { backgroundOf, notAnswered, rootsFor } from './background.js';
import { clientCapabilities } from './client-info.js';
import { ASKING_METHODS, scopes } from './context.js';
import { Exchange } from './exchange.js';
import { withInputRounds } from './input-rounds.js';
import { digest } from './request-state.js';
import type { Taps } from './stdio.js';

/** 2026-07-28 has no `roots/list_changed`, so each call fetches the roots and runs that handler if they differ. */
export function rootsChanges(server: Server): Taps {
  const background = backgroundOf(withInputRounds(server));
  let known: string | undefined;

  for (const method of ASKING_METHODS) {
    server.use(method, async (request, ctx, next) => {
      const exchange = scopes.getStore();
      if (exchange instanceof Exchange && !exchange.isRetry && clientCapabilities(server)?.roots) {
        const answer = (await rootsFor(exchange)) as { roots?: unknown } | undefined;
        if (!answer) throw notAnswered();
        const latest = digest([answer.roots]);
        if (known !== undefined && known !== latest) background.deliver('notifications/roots/list_changed');
        known = latest;
        await background.waitFor(ctx.mcpReq.signal);
      }
      return next(request, ctx);
    });
  }
  return {};
}
