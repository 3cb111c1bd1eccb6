// The proofs know the session header by its name. These are the reads that get at it with no name in the code.
import { SESSION_HEADER } from '../../catalog/http-exchange.js';
import { isChangedAnywhere } from '../../effects/changes.js';
import type { Run } from '../../effects/state.js';
import { sourcesOf } from '../../effects/trace-back.js';
import { Trace } from '../../effects/trace-forward.js';
import { isGivenByLibrary } from '../../flow/contents.js';
import type { Facts } from '../../flow/facts.js';
import type { Value } from '../../flow/values.js';
import { settingsHaveValue } from '../../project/settings.js';
import type { Node } from '../../syntax/nodes.js';
import { isWritten, keyOf, methodCall, stringOf } from '../../syntax/tree.js';
import type { Fault } from '../fault.js';
import { fixedString, isRequestHeaders } from '../header-reads.js';
import type { Route } from '../route.js';
import { isContainer, lookupAt, namesIn } from '../syntax.js';

function isWrittenOut(facts: Facts, node: Node): boolean {
  const { nodes, isOpen } = sourcesOf(facts, node);
  return !isOpen && nodes.some((each) => stringOf(each) !== undefined);
}

export function unnamedHeaderFaultsOf(route: Route, requests: Run): Fault[] {
  const nodes = [...requests.nodes, ...route.served];
  return [...configuredHeadersIn(route, nodes), ...keysFromAllHeadersIn(route, nodes)];
}

/** The id is among the headers, so a key that is made from all of them tells sessions apart. */
function keysFromAllHeadersIn({ facts, served }: Route, nodes: Node[]): Fault[] {
  const trace = new Trace(facts, { followsLookups: true });
  for (const node of nodes) {
    const method = methodCall(node);
    const listed = method && /^(stringify|values|entries)$/.test(method.name) ? method.call.arguments[0] : undefined;
    if (listed && facts.valuesOf(listed).some(isRequestHeaders)) trace.from(node);
  }
  if (!trace.carriers.size) return [];
  const running = new Set(nodes);
  const isLasting = (table: Value): boolean =>
    isContainer(table) && !running.has(table.node) && isChangedAnywhere(facts, { owner: table });
  return nodes.flatMap((node): Fault[] => {
    const { table, key } = lookupAt(node) ?? {};
    const isKeyed = key && trace.carriers.has(key) && facts.valuesOf(table!).some(isLasting);
    return isKeyed ? [{ kind: served.has(node) ? 'id-in-handler' : 'id-in-route', node }] : [];
  });
}

/** A header is taken for the session's where the setting's name suggests it, or a file of settings names that header. */
function configuredHeadersIn({ facts, entry }: Route, nodes: Node[]): Fault[] {
  const nameReadAt = (node: Node): Node | undefined => {
    if (node.type === 'MemberExpression' && node.computed && keyOf(node) === undefined && !isWritten(node))
      return facts.valuesOf(node.object).some(isRequestHeaders) ? node.property : undefined;
    const { name = '', object, call } = methodCall(node) ?? {};
    const isGetter = /^(get|header)$/.test(name) && call!.arguments.length === 1;
    const isOfRequest =
      isGetter && facts.valuesOf(object!).some((each) => isGivenByLibrary(each) || isRequestHeaders(each));
    return isOfRequest ? call!.arguments[0] : undefined;
  };
  const mayBeSessionHeader = (name: Node): boolean => {
    if (fixedString(facts, name) !== undefined) return false;
    const sources = sourcesOf(facts, name).nodes;
    // With that header as its default, the walk has compared both ways.
    if (sources.some((each) => stringOf(each)?.toLowerCase() === SESSION_HEADER)) return false;
    const settings = sources.filter((each) => each.type === 'MemberExpression' && !isWrittenOut(facts, each));
    if (settings.some((each) => namesIn(each).some((part) => /session/i.test(part)))) return true;
    return settings.length > 0 && settingsHaveValue(facts.project.packageOf(entry.site.file), SESSION_HEADER);
  };
  return nodes.flatMap((node): Fault[] => {
    const name = nameReadAt(node);
    return name && mayBeSessionHeader(name) ? [{ kind: 'header-in-settings', node }] : [];
  });
}
