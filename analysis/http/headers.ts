// Lists of request headers: those that CORS allows, those that a route reads, and those that a request is sent with.
import { MODERN_REVISION } from '../catalog/protocol.js';
import { derive, type Facts } from '../flow/facts.js';
import type { Node, NodeOf } from '../syntax/nodes.js';
import { definitionOf } from '../syntax/scope.js';
import { descendants, keyOf, methodCall, stringOf, textOf } from '../syntax/tree.js';
import { httpEntriesOf } from './entries.js';
import { fixedString, headerReadAt } from './header-reads.js';
import { mentions } from './syntax.js';

const MODERN_HEADERS = ['MCP-Protocol-Version', 'Mcp-Method', 'Mcp-Name'];

export interface HeaderList {
  /** An array of names, or a string of them with commas. Anything else cannot be read. */
  node: Node;
  names: string[];
  missing: string[];
}

const ALLOWS_HEADERS = /^(allow(ed)?Headers|access-control-allow-headers)$/i;

/** The CORS lists, in packages that serve HTTP, that would fail a 2026-07-28 request's preflight. */
export const shortCorsListsOf = derive((facts): HeaderList[] => {
  const entries = httpEntriesOf(facts).filter(({ kind }) => kind === 'http');
  const packages = new Set(entries.map(({ site }) => facts.project.packageOf(site.file)));
  const files = facts.files.filter((file) => !facts.isTest(file) && /allow(ed)?-?headers/i.test(file.text));
  const values = files
    .filter((file) => packages.has(facts.project.packageOf(file)))
    .flatMap((file): Node[] => [
      ...file.nodesOf('Property').flatMap((each) => {
        return each.parent.type === 'ObjectExpression' && ALLOWS_HEADERS.test(keyOf(each) ?? '') ? each.value : [];
      }),
      ...file.nodesOf('CallExpression').flatMap(({ arguments: [name, value] }) => {
        return name && value && /^access-control-allow-headers$/i.test(stringOf(definitionOf(name)) ?? '') ? value : [];
      }),
    ]);
  return [...new Set(values.flatMap((value) => listsBehind(facts, value)))].flatMap((node) => {
    const names = namesListedIn(facts, node);
    const has = (header: string): boolean =>
      names.some((name) => name === '*' || name.toLowerCase() === header.toLowerCase());
    const missing = MODERN_HEADERS.filter((header) => !has(header));
    return missing.length ? { node, names, missing } : [];
  });
});

/** The literals that a value comes from. One that echoes the request or reads the environment has none. */
function listsBehind(facts: Facts, value: Node): Node[] {
  const node = definitionOf(value);
  if (node.type === 'ArrayExpression' || node.type === 'TemplateLiteral' || stringOf(node) !== undefined) return [node];
  if (node.type === 'LogicalExpression')
    return mentions(node.left, (each) => headerReadAt(facts, each) !== undefined) ? [] : listsBehind(facts, node.right);
  if (node.type === 'ConditionalExpression')
    return [node.consequent, node.alternate].flatMap((each) => listsBehind(facts, each));
  if (node.type === 'BinaryExpression') return listsBehind(facts, node.right);
  const { object, name } = methodCall(node) ?? {};
  const isByCommas = name === 'split' && textOf(methodCall(node)!.call.arguments[0] ?? node).includes(',');
  if (isByCommas || /^(join|map|filter|concat|toString)$/.test(name ?? '')) return listsBehind(facts, object!);
  const lists = facts
    .valuesOf(node)
    .flatMap((each) => (each.kind === 'list' && each.node.type === 'ArrayExpression' ? each.node : []));
  return lists.length ? lists : exportedAs(facts, node).flatMap((init) => listsBehind(facts, init));
}

function exportedAs(facts: Facts, name: Node): Node[] {
  if (name.type !== 'Identifier') return [];
  return [...facts.flow.importsOf(name.file)]
    .flatMap((file) => file.identifiersNamed(name.name))
    .flatMap(({ parent }) => {
      const isExport = parent.type === 'VariableDeclarator' && parent.parent.parent.type === 'ExportNamedDeclaration';
      return isExport && parent.init ? parent.init : [];
    });
}

function namesListedIn(facts: Facts, node: Node): string[] {
  if (node.type === 'ArrayExpression') {
    return node.elements.flatMap((element) => {
      if (element?.type !== 'SpreadElement') return (element && fixedString(facts, element)) ?? [];
      return listsBehind(facts, element.argument).flatMap((list) => (list === node ? [] : namesListedIn(facts, list)));
    });
  }
  const { parent } = node;
  const start =
    parent.type === 'BinaryExpression' ? descendants(parent.left).flatMap((each) => stringOf(each) ?? []) : [];
  const text =
    node.type === 'TemplateLiteral' ? node.quasis.map(({ value }) => value.cooked).join(',') : stringOf(node)!;
  return [...start, text]
    .join('')
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);
}

/** Headers, written out by hand, that name 2026-07-28 and lack `Mcp-Method`. */
export const shortRequestsOf = derive((facts): NodeOf<'ObjectExpression'>[] =>
  facts.project.files
    .filter((file) => !file.isTest && file.text.includes(MODERN_REVISION) && /mcp-protocol-version/i.test(file.text))
    .flatMap((file) => file.nodesOf('ObjectExpression'))
    .filter(({ properties, parent }) => {
      const valueOf = (header: string): Node | undefined =>
        properties.flatMap((each) =>
          each.type === 'Property' && keyOf(each)?.toLowerCase() === header ? each.value : [],
        )[0];
      const version = valueOf('mcp-protocol-version');
      const isWhole = properties.every((each) => each.type === 'Property' && keyOf(each) !== undefined);
      const isSent =
        parent.type === 'Property' &&
        keyOf(parent) === 'headers' &&
        parent.parent.type === 'ObjectExpression' &&
        parent.parent.properties.some((each) => each.type === 'Property' && /^(body|method)$/.test(keyOf(each) ?? ''));
      return (
        isSent && isWhole && version && stringOf(definitionOf(version)) === MODERN_REVISION && !valueOf('mcp-method')
      );
    }),
);

/** These say nothing of the caller, or change from one request to the next. */
const NOT_THE_CALLERS =
  /^(mcp-.*|accept.*|content-.*|access-control-.*|sec-.*|if-.*|cf-(?!access).*|host|origin|referer|connection|upgrade|date|user-agent|last-event-id|transfer-encoding|(x-)?forwarded(-(for|host|proto|port|prefix))?|x-real-ip|dpop|baggage|authorization|cookie)$|trace|span|b3|(request|correlation)-?id|timestamp|nonce|signature|idempotency/;

/** The headers by which a package's own code may tell one caller from another. */
export function callerHeadersNear(facts: Facts, site: Node): string[] {
  const home = facts.project.packageOf(site.file);
  const reads = [...facts.flow.files]
    .filter((file) => facts.project.packageOf(file) === home)
    .flatMap((file): Node[] => [
      ...file.nodesOf('MemberExpression'),
      ...file.nodesOf('CallExpression'),
      ...file.nodesOf('Property'),
    ]);
  const names = reads.flatMap((node) => headerReadAt(facts, node) ?? []);
  return [...new Set(names)].filter((name) => /^[\w-]+$/.test(name) && !NOT_THE_CALLERS.test(name)).sort();
}
