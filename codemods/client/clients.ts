import { removedUsesOf } from '../../analysis/client/client-features.js';
import { callsOn, type Client, constructionsOf, everyClientOf, isWrappedIn } from '../../analysis/client/clients.js';
import { RUNTIME } from '../../analysis/flow/values.js';
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import { CLIENT } from '../../analysis/catalog/sdk-exports.js';
import type { ClassNode } from '../../analysis/syntax/nodes.js';
import { contains, excerptOf, statementOf, textOf } from '../../analysis/syntax/tree.js';
import { indentOf, styleOf, quoted } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';

/** The text before and after the client. */
type Wrapping = [string, string];

/** Wraps each client in the helpers that keep its behaviour against servers of either era. */
export const wrapClients: Codemod = (migration) => {
  const { facts, edit, imports } = migration;
  for (const client of everyClientOf(facts)) {
    const { site } = client;
    let [before, after] = negotiation(migration, client);
    const isForSdk1 = isOnSdk1(facts, site.file) && !site.file.text.includes(CLIENT);
    if (isForSdk1 && !isWrappedIn(facts, site, 'withSdk1Results')) {
      [before, after] = [`${imports.runtime(site, 'withSdk1Results')}(${before}`, `${after})`];
    }
    if (!before) continue;
    if (site.type === 'NewExpression') edit.wrap(site, before, after);
    else if (!wrapEarlierCall(migration, site, [before, after]))
      addToConstructor(migration, site, `${before}this${after}`);
  }
};

function negotiation({ facts, review, imports, notes }: Migration, client: Client): Wrapping {
  const { site, negotiates, isBridged, optOut, transports } = client;
  if (review.options.sdkOnly || isBridged || optOut || transports !== 'any') return ['', ''];
  const uses = removedUsesOf(facts, client);
  if (negotiates && !uses.length) return ['', ''];
  const before = `${imports.runtime(site, 'withVersionNegotiation')}(`;

  const session = uses.find(({ needsHandshake }) => needsHandshake);
  if (session && !negotiates) {
    const message = `${excerptOf(session.node)} needs the legacy handshake, so this client tries that first, and speaks 2026-07-28 only to servers that refuse it.`;
    notes.push({ node: session.node, message });
    return [before, `, { prefer: ${quoted(site.file, 'legacy')} })`];
  }
  const given = callsOn(facts, site, /^connect$/).flatMap((call) => call.arguments.slice(0, 1));
  if (!negotiates && given.some((node) => facts.sdkValuesOf(node, /^StdioClientTransport\(\)$/).length)) {
    const message =
      'To learn its protocol version, this client now starts a stdio server one extra time on connecting.';
    notes.push({ node: site, message });
  }
  return [before, ')'];
}

/** After `--sdk-only`, the constructor has a call to add to. */
function wrapEarlierCall({ facts, edit }: Migration, owner: ClassNode, [before, after]: Wrapping): boolean {
  const calls = facts.libraryCalls(RUNTIME, /^withSdk1Results$/).filter(({ site }) => contains(owner, site));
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
