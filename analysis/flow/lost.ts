import type { FunctionNode } from '../syntax/nodes.js';
import type { Graph } from './graph.js';
import type { Cell } from './solver.js';
import type { Value } from './values.js';

/** The one set of all that `LOST` may stand for: what cells dropped, and what code can get at through that. */
export function lostValuesIn(graph: Graph): Set<Value> {
  const lost = new Set(graph.dropped);
  const lose = (cell: Cell | undefined): void => cell?.values.forEach((value) => lost.add(value));
  graph.escaping.forEach(lose);
  const isAnyNameRead = graph.lostNames.has(undefined);
  for (const value of lost) {
    for (const [name, cell] of value.fields ?? []) {
      // A dropped library value leaves `UNKNOWN` behind, and the names that are read from that are not recorded.
      if (isAnyNameRead || name === '*' || graph.lostNames.has(name) || value.kind === 'external') lose(cell);
    }
    lose(value.parents);
    if (value.kind === 'function') lose(graph.signatureOf(value.node).returned);
    else if (value.kind === 'getter') lose(graph.signatureOf(value.node as FunctionNode).returned);
    else if (value.kind === 'bound') [value.target, ...value.args].forEach(lose);
    else if (value.kind === 'external') lose(value.wraps);
  }
  return lost;
}
