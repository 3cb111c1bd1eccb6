import { constructionsOf } from '../analysis/server/constructions.js';
import type { Server } from '../analysis/server/servers.js';
import type { SourceFile } from '../analysis/syntax/source-file.js';
import type { Migration } from './migration.js';
import { runtimeCallAround } from './runtime-call.js';
import { wrapConstruction } from './wrap-construction.js';

/** Passes a server to helpers of the runtime as soon as it is made. `more` gives the last one's other arguments. */
export function wrapServer(
  { facts, edit, imports }: Migration,
  server: Server,
  helpers: string[],
  more: (file: SourceFile) => string[] = () => [],
): void {
  for (const node of constructionsOf(facts, server)) {
    const opening = helpers.map((helper) => `${imports.runtime(node, helper)}(`).join('');
    const closing = ['', ...more(node.file)].join(', ') + ')'.repeat(helpers.length);
    // Middleware runs in the order in which it is added, and that of tasks has to come first.
    const tasks = runtimeCallAround(facts, node, 'withTasks');
    if (tasks) edit.replace(tasks, opening, tasks, closing);
    else wrapConstruction(edit, node, opening, closing);
  }
}
