import { bridgesNeededBy, changesRegistrations, hasBridge, takesBridges } from '../../analysis/asks/bridges.js';
import type { Facts } from '../../analysis/flow/facts.js';
import { nodesReachedFrom } from '../../analysis/flow/reach.js';
import { latestValueAt } from '../../analysis/http/syntax.js';
import { connectParts } from '../../analysis/server/connections.js';
import { handshakeUsesOf } from '../../analysis/server/handshake.js';
import { connectCallsOf, stdioEntriesOf, type StdioEntry } from '../../analysis/server/stdio.js';
import type { Call, Invocation, Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { bindingOf, definitionOf } from '../../analysis/syntax/scope.js';
import { propertyOf } from '../../analysis/syntax/tree.js';
import type { Part } from '../edit/editor.js';
import { quoted } from '../edit/style.js';
import type { Codemod, Migration } from '../migration.js';
import { keepShortCircuit, receiverParts, replaceByConditional } from './helper-call.js';

const STDIO = '@modelcontextprotocol/server/stdio';

export const serveBothErasOnStdio: Codemod = (migration) => {
  const { facts, review } = migration;
  const done = new Set<Node>();
  for (const entry of stdioEntriesOf(facts)) {
    if (review.blockersOf(entry).length) continue;
    if (entry.serves !== 'legacy') updateOptions(migration, entry);
    else {
      for (const call of connectCallsOf(facts, entry)) {
        if (!done.has(call)) connectThroughRuntime(migration, entry, call);
        done.add(call);
      }
      noteToolsByClient(migration, entry);
    }
  }
};

function optionsFor(
  { facts, review, imports }: Migration,
  entry: StdioEntry,
  place: Node,
  more: string[] = [],
): string {
  const bridges = bridgesNeededBy(facts, entry).map((bridge) => imports.runtime(place, bridge));
  const options = [
    ...(bridges.length ? [`bridges: [${bridges.join(', ')}]`] : []),
    ...(review.erasAfter(entry) === 'modern' ? [`legacy: ${quoted(place.file, 'reject')}`] : []),
    ...more,
  ];
  return options.length ? `, { ${options.join(', ')} }` : '';
}

function connectThroughRuntime(migration: Migration, entry: StdioEntry, call: Call): void {
  const { facts, edit, imports } = migration;
  const { server: object, transport } = connectParts(call)!;
  const server = object.type === 'Super' ? ['this'] : receiverParts(call, object);
  const isMixed = !isAlwaysStdio(facts, transport) && latestValueAt(transport) !== entry.site;
  // An expression that makes the transport must run only once.
  const isTestedHere =
    isMixed && /^(Identifier|MemberExpression)$/.test(transport.type) && !facts.flow.edgesFrom(transport).length;
  const options = optionsFor(migration, entry, call, isMixed && !isTestedHere ? ['mayBeOther: true'] : []);
  const bridged: Part[] = [`${imports.runtime(call, 'connectStdio')}(`, ...server, ', ', transport, `${options})`];
  if (!isTestedHere) edit.replace(call, ...bridged);
  else {
    const test = ` instanceof ${imports.add(call, STDIO, 'StdioServerTransport')} ? `;
    replaceByConditional(edit, call, [transport, test, ...bridged, ' : ', call]);
  }
  keepShortCircuit(migration, call, object);
}

/** A parameter may get other transports from callers that are not here. */
function isAlwaysStdio(facts: Facts, transport: Node): boolean {
  const source = definitionOf(transport);
  const isParameter = source.type === 'Identifier' && bindingOf(source)?.kind === 'parameter';
  const isOther = (path: string): boolean => path !== 'StdioServerTransport()';
  const mayBeOther = facts
    .valuesOf(transport)
    .some((value) => value.kind === 'unknown' || (value.kind === 'external' && isOther(value.path)));
  return !mayBeOther && !(isParameter && facts.valuesOf(transport).every(({ kind }) => kind === 'external'));
}

/** For an entry that serves the modern era already: a bridge that it now needs, or `--legacy reject`. */
function updateOptions(migration: Migration, entry: StdioEntry): void {
  const { facts, review, edit, imports } = migration;
  const missing = takesBridges(facts, entry)
    ? bridgesNeededBy(facts, entry).filter((each) => !hasBridge(facts, entry, each))
    : [];
  if (!missing.length && !review.moves(entry)) return;
  const position = takesBridges(facts, entry) ? 2 : 1;
  for (const call of entry.calls) {
    const options = optionsAt(call, position);
    if (!call.arguments[position]) edit.wrap(call.arguments.at(-1)!, '', optionsFor(migration, entry, call));
    if (!options) continue;
    const bridges = missing.map((bridge) => imports.runtime(call, bridge)).join(', ');
    const [list, legacy] = ['bridges', 'legacy'].map((name) => propertyOf(options, name)?.value);
    const reject = quoted(call.file, 'reject');
    if (bridges && list?.type === 'ArrayExpression') edit.addItem(list, bridges);
    else if (bridges) edit.addItem(options, `bridges: [${bridges}]`);
    if (review.moves(entry) && legacy) edit.replace(legacy, reject);
    else if (review.moves(entry)) edit.addItem(options, `legacy: ${reject}`);
  }
}

function optionsAt(call: Invocation, position: number): NodeOf<'ObjectExpression'> | undefined {
  const options = call.arguments[position] && definitionOf(call.arguments[position]);
  return options?.type === 'ObjectExpression' ? options : undefined;
}

function noteToolsByClient({ facts, notes }: Migration, { servers }: StdioEntry): void {
  const hooks = handshakeUsesOf(facts).filter(
    (use) => use.kind === 'initialized' && use.servers.some((each) => servers.includes(each)),
  );
  const node = nodesReachedFrom(
    facts,
    hooks.flatMap(({ bodies }) => bodies),
  ).find((each) => changesRegistrations(facts, each));
  const message =
    'What is on offer here depends on the client. That works as before, but 2026-07-28 says that lists must not vary by connection.';
  if (node) notes.push({ node, message });
}
