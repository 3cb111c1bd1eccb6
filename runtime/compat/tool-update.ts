import type { RegisteredTool, StandardSchemaWithJSON, ToolCallback } from '@modelcontextprotocol/server';

type Updates = Parameters<RegisteredTool['update']>[0];

/** Gives the callback of a tool's `update()` the argument types of `paramsSchema`, where SDK 2 says `unknown`. */
export function withTypedCallback<Args = Record<string, never>>(
  updates: Omit<Updates, 'paramsSchema' | 'callback'> & {
    paramsSchema?: StandardSchemaWithJSON<unknown, Args>;
    callback: ToolCallback<StandardSchemaWithJSON<unknown, Args>>;
  },
): Updates {
  return updates as Updates;
}
