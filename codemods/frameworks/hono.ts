// @hono/mcp's transport took Hono's context. The SDK's, which its import becomes, takes a request.
import { honoRequestsOf } from '../../analysis/sdk/frameworks/hono.js';
import { methodCall } from '../../analysis/syntax/tree.js';
import type { Codemod } from '../migration.js';

export const moveHonoRequests: Codemod = ({ facts, review, edit, imports }) => {
  for (const call of honoRequestsOf(facts)) {
    if (review.isPinned(call.file)) continue;
    const args = call.arguments.flatMap((argument) => [', ', argument]);
    edit.replace(call, `${imports.runtime(call, 'handleHonoRequest')}(`, methodCall(call)!.object, ...args, ')');
  }
};
