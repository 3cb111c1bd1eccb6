import { isRuntimeCall } from '../analysis/asks/call-paths/frames.js';
import type { Facts } from '../analysis/flow/facts.js';
import { constructionsOf } from '../analysis/server/constructions.js';
import type { Server } from '../analysis/server/servers.js';
import type { Node } from '../analysis/syntax/nodes.js';
import type { SourceFile } from '../analysis/syntax/source-file.js';
import type { Migration } from './migration.js';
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
    // Middleware runs in the order in which it is added, so a later wrapper always goes outside an earlier one.
    const wrapped = withEarlierWrappers(facts, node);
    if (wrapped !== node) edit.replace(wrapped, opening, wrapped, closing);
    else wrapConstruction(edit, node, opening, closing);
  }
}

/** The node with the wrappers that an earlier run put around it. */
function withEarlierWrappers(facts: Facts, node: Node): Node {
  const { parent } = node;
  const isArgument = parent.type === 'CallExpression' && parent.arguments[0] === node;
  return isArgument && isRuntimeCall(facts, parent, /^with[A-Z]/) ? withEarlierWrappers(facts, parent) : node;
}
