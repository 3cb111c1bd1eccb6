import type { Node } from '../analysis/syntax/nodes.js';
import { excerptOf } from '../analysis/syntax/tree.js';
import type { Step } from './rule.js';

export function trailOf(start: Step, sites: Node[]): Step[] {
  return [start, ...sites.map((node) => ({ node, label: excerptOf(node) }))];
}

/** Source text for a message, where backticks mark code. */
export function code(node: Node): string {
  return `\`${excerptOf(node).replaceAll('`', "'")}\``;
}
