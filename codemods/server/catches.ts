// Keeps a `catch` from running when an ask has ended its round, or has gone unanswered.
import { isRuntimeCall } from '../../analysis/asks/call-paths/frames.js';
import { type ErrorHandler, firstCallIn, parameterOf } from '../../analysis/asks/unanswered/open-catches.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { descendants } from '../../analysis/syntax/tree.js';
import { noEffectWithoutAnswer } from '../../rules/no-effect-without-answer.js';
import { indentOf, isMultiline, startsLine, styleOf } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';
import { meetsModernClients } from './reached.js';
import { replayedCatches } from './replay.js';

export const guardCatches: Codemod = (migration) => {
  const { review, edit, imports, notes } = migration;
  const open = review
    .findingsOf(noEffectWithoutAnswer)
    .flatMap(({ subject }) => subject ?? [])
    .filter(({ asks }) => asks.some(({ servers }) => meetsModernClients(migration, servers)));
  const handlers = new Set(open.flatMap(({ handler }) => handler ?? []));
  for (const handler of handlers) {
    rethrowFirst(migration, handler, 'rethrowUnanswered');
    const message =
      'When a 2026-07-28 client never answers, this `catch` now ends the call instead of going on. Any clean-up in or after it belongs in a `finally`.';
    notes.push({ node: handler, message });
  }
  for (const clause of new Set(replayedCatches(migration))) {
    if (!handlers.has(clause)) rethrowFirst(migration, clause, 'rethrowInputRequired');
  }
  for (const { site } of new Set(open.flatMap(({ handler, asks }) => (handler ? [] : asks)))) {
    edit.wrap(site, `${imports.runtime(site, 'stopIfUnanswered')}(`, ')');
  }
};

function rethrowFirst(migration: Migration, handler: ErrorHandler, helper: string): void {
  const { facts, edit, imports } = migration;
  const rethrow = imports.runtime(handler, helper);
  const first = firstCallIn(handler);
  if (first && isRuntimeCall(facts, first, 'rethrowInputRequired')) return edit.replace(first.callee, rethrow);
  const statement = `${rethrow}(${nameOfError(migration, handler)})`;
  if (handler.body.type === 'BlockStatement') insertFirst(migration, handler.body, statement);
  else giveBlock(migration, handler, statement);
}

/** Declares one where the handler has none. */
function nameOfError({ edit }: Migration, handler: ErrorHandler): string {
  const parameter = parameterOf(handler);
  if (parameter?.type === 'Identifier') return parameter.name;
  const { file, start, body } = handler;
  const used = new Set(descendants(body).flatMap((node) => (node.type === 'Identifier' ? node.name : [])));
  let name = 'error';
  while (used.has(name)) name = name === 'error' ? 'thrown' : `${name}_`;
  if (handler.type === 'CatchClause') edit.insert(file, start + 'catch'.length, ` (${name})`);
  else edit.insert(file, file.text.indexOf('(', start) + 1, name);
  return name;
}

function insertFirst({ edit }: Migration, block: NodeOf<'BlockStatement'>, statement: string): void {
  const { file, start, end } = block;
  const { semicolon, indent } = styleOf(file);
  const [first] = block.body;
  if (!isMultiline(block) || (first && !startsLine(first))) {
    return edit.insert(file, start + 1, ` ${statement}${first ? ';' : semicolon}${end - start === 2 ? ' ' : ''}`);
  }
  const comment = /^[ \t]*\/\/.*/.exec(file.text.slice(start + 1, end))?.[0] ?? '';
  const margin = first ? indentOf(first) : indentOf(block.parent) + indent;
  // Without a semicolon, a next line that starts with a bracket would continue the call.
  const ending = first && /[([`]/.test(file.text[first.start]!) ? ';' : semicolon;
  edit.insert(file, start + 1 + comment.length, `\n${margin}${statement}${ending}`);
}

/** Turns `() => value` into a block that ends by returning the value. */
function giveBlock({ edit }: Migration, arrow: ErrorHandler, statement: string): void {
  const { file, end } = arrow;
  const value: Node = arrow.body;
  const { semicolon, indent } = styleOf(file);
  const margin = indentOf(arrow);
  const start = file.text.lastIndexOf('=>', value.start) + '=>'.length;
  const line = `\n${margin}${indent}`;
  const opening = ` {${line}${statement}${semicolon}${line}return `;
  edit.replace({ file, start, end }, opening, value, `${semicolon}\n${margin}}`);
}
