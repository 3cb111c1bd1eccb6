import { isDeepStrictEqual } from 'node:util';
import type { ListRootsResult, Server } from '@modelcontextprotocol/server';
import { ASKING_METHODS, withHeldRounds } from '../hold/held-rounds.js';
import { askForRoots, backgroundOf, callOf, notAnswered } from './background.js';

/** 2026-07-28 has no `roots/list_changed`, so each call fetches the roots and runs that handler if they differ. */
export function rootsChanges(server: Server): void {
  const background = backgroundOf(withHeldRounds(server));
  let known: ListRootsResult['roots'] | undefined;

  for (const method of ASKING_METHODS) {
    server.use(method, async (request, ctx, next) => {
      const call = callOf(ctx);
      const isRetry = ctx.mcpReq.requestState() !== undefined || Object(call).earlier !== undefined;
      if (call?.capabilities?.['roots'] && !isRetry) {
        const asking = askForRoots(call, { key: 'roots', method: 'listRoots', args: [], needs: ['roots'] });
        const { roots } = (await asking.catch(() => Promise.reject(notAnswered()))) as ListRootsResult;
        if (known && !isDeepStrictEqual(known, roots)) background.deliver('notifications/roots/list_changed');
        known = roots;
      }
      if (call) await background.waitFor(ctx);
      return next(request, ctx);
    });
  }
}
