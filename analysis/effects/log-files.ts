// A library's logger that writes to files alone may be an audit trail, so it is not taken for a mere log.
import { LOG_DESTINATIONS } from '../catalog/libraries/loggers.js';
import { withContents } from '../flow/contents.js';
import { derive, type Facts } from '../flow/facts.js';
import type { External } from '../flow/values.js';
import type { Node } from '../syntax/nodes.js';
import { optionIn } from '../syntax/options.js';
import { definitionOf } from '../syntax/scope.js';
import { descendants, isInvocation, numberOf, propertyOf } from '../syntax/tree.js';
import { isAssumed } from './assumed.js';

const verdicts = derive(() => new Map<Node, boolean>());

export function logsOnlyToFiles(facts: Facts, { module, site }: External): boolean {
  if (!site || !isInvocation(site) || !LOG_DESTINATIONS.modules.test(module)) return false;
  const known = verdicts(facts);
  if (!known.has(site)) {
    // A child writes where its parent does, and may be made from itself.
    known.set(site, false);
    const isOfFiles = facts
      .valuesOf(site.callee)
      .some((each) => each.kind === 'external' && logsOnlyToFiles(facts, each));
    const kinds = new Set(destinationsOf(facts, site.arguments));
    known.set(site, isOfFiles || (kinds.has('file') && !kinds.has('console') && !isAssumed(facts, site, 'no-effect')));
  }
  return known.get(site)!;
}

function destinationsOf(facts: Facts, options: Node[]): ('file' | 'console')[] {
  return [...withContents(options.flatMap((each) => facts.valuesOf(each)))].flatMap((value) => {
    if (value.kind === 'object' && value.node.type === 'ObjectExpression' && propertyOf(value.node, 'target')) {
      return kindOf(optionIn(optionIn(value.node, 'options')?.value, 'destination')?.value);
    }
    if (value.kind !== 'external') return [];
    if (LOG_DESTINATIONS.console.test(value.path)) return 'console';
    if (!LOG_DESTINATIONS.file.test(value.path) || !value.site || !isInvocation(value.site)) return [];
    const [given] = value.site.arguments;
    return kindOf(optionIn(given, 'dest')?.value ?? given);
  });
}

/** A number names an open stream, also as the default in `file ?? 2`. */
function kindOf(target: Node | undefined): 'file' | 'console' {
  const isNumber = (node: Node): boolean =>
    numberOf(node) !== undefined && (node === target || node.parent.type !== 'Property');
  return !target || descendants(definitionOf(target)).some(isNumber) ? 'console' : 'file';
}
