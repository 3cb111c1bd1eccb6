import { askingHandlersOf } from '../../analysis/asking-handlers.js';
import type { Invocation, NodeOf } from '../../analysis/syntax/nodes.js';
import { descendants, methodCall, textOf } from '../../analysis/syntax/tree.js';
import { noEffectBeforeInput } from '../../rules/no-effect-before-input.js';
import { noSwallowedInputRequired } from '../../rules/no-swallowed-input-required.js';
import { indentOf, isMultiline, quoted, startsLine, styleOf } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';
import { variableTaking } from './keys.js';
import { meetsModernClients } from './reached.js';

export const prepareReplay: Codemod = (migration) => {
  const { facts, review, edit, imports } = migration;
  const handlers = askingHandlersOf(facts).filter(({ handler, isMarked, obstacle, asks }) => {
    const waitsForAnswers = asks.some(({ form }) => form !== 'thrown');
    return waitsForAnswers && !isMarked && !obstacle && meetsModernClients(migration, handler.servers);
  });
  const reads = [
    ...handlers.flatMap(({ replay }) => replay.reads),
    ...review.findingsOf(noEffectBeforeInput).flatMap(({ subject }) => subject ?? []),
  ];
  const catches = [
    ...handlers.flatMap(({ replay }) => replay.catches),
    ...review.findingsOf(noSwallowedInputRequired).flatMap(({ subject }) => subject ?? []),
  ];
  for (const read of new Set(reads)) recordOnce(migration, read);
  for (const clause of new Set(catches)) rethrowFirst(migration, clause);
  for (const expression of new Set(handlers.map((each) => each.expression))) {
    edit.wrap(expression, `${imports.runtime(expression, 'replayable')}(`, ')');
  }
};

function recordOnce({ edit, imports }: Migration, call: Invocation): void {
  const key = variableTaking(call) ?? methodCall(call)?.name ?? textOf(call.callee);
  edit.wrap(call, `${imports.runtime(call, 'once')}(${quoted(call.file, key)}, () => `, ')');
}

function rethrowFirst({ edit, imports }: Migration, clause: NodeOf<'CatchClause'>): void {
  const { file, body, param } = clause;
  const used = new Set(descendants(body).flatMap((node) => (node.type === 'Identifier' ? node.name : [])));
  let name = param?.type === 'Identifier' ? param.name : 'error';
  while (!param && used.has(name)) name = name === 'error' ? 'thrown' : `${name}_`;
  if (!param) edit.insert(file, clause.start + 'catch'.length, ` (${name})`);

  const { semicolon, indent } = styleOf(file);
  const statement = `${imports.runtime(clause, 'rethrowInputRequired')}(${name})`;
  const [first] = body.body;
  if (!isMultiline(body) || (first && !startsLine(first))) {
    const isEmpty = body.end - body.start === 2;
    return edit.insert(file, body.start + 1, ` ${statement}${first ? ';' : semicolon}${isEmpty ? ' ' : ''}`);
  }
  const comment = /^[ \t]*\/\/.*/.exec(file.text.slice(body.start + 1, body.end))?.[0] ?? '';
  const margin = first ? indentOf(first) : indentOf(clause) + indent;
  edit.insert(file, body.start + 1 + comment.length, `\n${margin}${statement}${semicolon}`);
}
