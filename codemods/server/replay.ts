import { type AskingHandler, askingHandlersOf, waitsForAnswers } from '../../analysis/asks/asking-handlers.js';
import type { ErrorHandler } from '../../analysis/asks/unanswered/open-catches.js';
import { httpEntriesOf } from '../../analysis/http/entries.js';
import type { Invocation, Node } from '../../analysis/syntax/nodes.js';
import { methodCall, unwrap } from '../../analysis/syntax/tree.js';
import { neverAsk } from '../../rules/entries.js';
import { noEffectBeforeInput } from '../../rules/no-effect-before-input.js';
import { requireReplayOverHttp } from '../../rules/require-replay-over-http.js';
import { recommendsOnce } from '../../rules/replay-hazards.js';
import { noSwallowedInputRequired } from '../../rules/no-swallowed-input-required.js';
import { quoted } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';
import { variableTaking } from './keys.js';
import { meetsModernClients } from './reached.js';

export const prepareReplay: Codemod = (migration) => {
  const { facts, review, edit, imports } = migration;
  const handlers = newlyReplayed(migration);
  const reads = [
    ...handlers.flatMap(({ replay }) => replay.reads),
    ...review.findingsOf(noEffectBeforeInput).flatMap(({ subject }) => subject ?? []),
  ];
  for (const read of new Set(reads)) recordOnce(migration, read);
  for (const expression of new Set(handlers.map((each) => each.expression))) {
    edit.wrap(expression, `${imports.runtime(expression, 'replayable')}(`, ')');
  }
  // Whoever is told to use `once` must find it in the copied runtime.
  const reported = [noEffectBeforeInput, requireReplayOverHttp].flatMap((rule) => review.findingsOf<unknown>(rule));
  const places = new Set(reported.map(({ node }) => node));
  for (const { replay } of askingHandlersOf(facts)) {
    const advised = replay.hazards.filter(recommendsOnce).map(({ node, through }) => through ?? node);
    for (const place of advised) if (places.has(place)) imports.provide(place, 'once');
  }
};

function newlyReplayed(migration: Migration): AskingHandler[] {
  return askingHandlersOf(migration.facts)
    .filter((each) => waitsForAnswers(each) && !neverAsk(migration.facts, each.handler.servers))
    .filter(({ handler, isMarked, heldBy }) => !isMarked && !heldBy && meetsModernClients(migration, handler.servers));
}

/** Those that would take the end of a replayed handler's round for a failure. */
export function replayedCatches(migration: Migration): ErrorHandler[] {
  return [
    ...newlyReplayed(migration).flatMap(({ replay }) => replay.catches),
    ...migration.review.findingsOf(noSwallowedInputRequired).flatMap(({ subject }) => subject ?? []),
  ];
}

function recordOnce({ facts, edit, imports }: Migration, call: Invocation): void {
  const value = withFormatting(call);
  const key = variableTaking(value) ?? methodCall(call)?.name ?? nameOfCallee(call);
  // Only over HTTP can a value be too large to carry. The clock, ids and booleans never are, so they go without the noise.
  const isSmall = /date|now|time|random|uuid|nanoid|ulid|cuid|\.(has|includes)$/i.test(
    call.file.text.slice(call.callee.start, call.callee.end),
  );
  const options = !isSmall && httpEntriesOf(facts).length ? ', { isRead: true }' : '';
  edit.wrap(value, `${imports.runtime(call, 'once')}(${quoted(call.file, key)}, () => `, `${options})`);
}

function nameOfCallee({ callee }: Invocation): string {
  const bare = unwrap(callee);
  return bare.type === 'Identifier' ? bare.name : 'value';
}

/** `new Date().toISOString()` reads better in one piece. */
function withFormatting(node: Node): Node {
  const next = node.parent.type === 'MemberExpression' ? methodCall(node.parent.parent) : undefined;
  const formats =
    next?.object === node &&
    /^(to\w*String|toFixed|getTime|slice|substring|trim)$/.test(next.name) &&
    !next.member.optional &&
    next.call.arguments.every(({ type }) => type === 'Literal');
  return formats ? withFormatting(next.call) : node;
}
