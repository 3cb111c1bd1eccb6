import { type Client, constructionsOf, everyClientOf } from '../../analysis/client/clients.js';
import { negotiationOf } from '../../analysis/client/client-features.js';
import {
  expectsInvalidParams,
  needsSdk1Behaviour,
  testClientsReadForErrors,
} from '../../analysis/error-codes/restored.js';
import { RUNTIME } from '../../analysis/flow/values.js';
import type { ClassNode } from '../../analysis/syntax/nodes.js';
import { contains, statementOf, textOf } from '../../analysis/syntax/tree.js';
import { indentOf, styleOf, quoted } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';

/** A helper of the runtime, and the options that it is given. */
type Wrapper = [helper: string, options?: string | undefined];

/** Wraps each client in the helpers that keep its behaviour against servers of either era. */
export const wrapClients: Codemod = (migration) => {
  const { facts, review } = migration;
  for (const client of everyClientOf(facts)) {
    const { site } = client;
    const wrappers: Wrapper[] = [];
    const negotiation = !review.options.sdkOnly && negotiationOf(facts, client);
    if (negotiation) {
      const options = negotiation.needsHandshake && `{ prefer: ${quoted(site.file, 'legacy')} }`;
      wrappers.push(['withVersionNegotiation', options]);
    }
    if (needsSdk1Behaviour(facts, site)) {
      wrappers.push(['withSdk1Behaviour', expectsInvalidParams(facts) ? '{ resourceNotFound: -32602 }' : undefined]);
    }
    if (wrappers.length) wrapClient(migration, site, wrappers);
  }
  for (const site of testClientsReadForErrors(facts)) wrapClient(migration, site, [['withSdk1Behaviour']]);
};

/** The first wrapper is the innermost. */
function wrapClient(migration: Migration, site: Client['site'], wrappers: Wrapper[]): void {
  const before = wrappers
    .map(([helper]) => `${migration.imports.runtime(site, helper)}(`)
    .reverse()
    .join('');
  const after = wrappers.map(([, options]) => (options ? `, ${options})` : ')')).join('');
  if (site.type === 'NewExpression') migration.edit.wrap(site, before, after);
  else if (!wrapEarlierCall(migration, site, before, after)) addToConstructor(migration, site, `${before}this${after}`);
}

/** After `--sdk-only`, the constructor has a call to add to. */
function wrapEarlierCall({ facts, edit }: Migration, owner: ClassNode, before: string, after: string): boolean {
  const calls = facts.libraryCalls(RUNTIME, /^withSdk1Behaviour$/).filter(({ site }) => contains(owner, site));
  const selves = calls.flatMap(({ site }) => site.arguments.filter(({ type }) => type === 'ThisExpression'));
  for (const self of selves) edit.wrap(self, before, after);
  return selves.length > 0;
}

function addToConstructor({ facts, edit }: Migration, owner: ClassNode, call: string): void {
  const { semicolon, indent } = styleOf(owner.file);
  const supers = constructionsOf(facts, owner).filter(({ type }) => type === 'CallExpression');
  for (const each of supers) edit.insertAfter(statementOf(each), call + semicolon);
  if (supers.length) return;

  const { body, superClass } = owner;
  const margin =
    body.body[0] && indentOf(body.body[0]) !== indentOf(body) ? indentOf(body.body[0]) : indentOf(body) + indent;
  const type = owner.file.isTypeScript ? `: ConstructorParameters<typeof ${textOf(superClass!)}>` : '';
  const lines = [
    `constructor(...args${type}) {`,
    `${indent}super(...args)${semicolon}`,
    indent + call + semicolon,
    '}',
  ];
  const text = lines.map((line) => `\n${margin}${line}`).join('');
  edit.insert(owner.file, body.start + 1, text, '\n', body.body.length ? '' : indentOf(body));
}
