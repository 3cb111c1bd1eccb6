import type { Node } from '../../analysis/syntax/nodes.js';
import { isVariable, lookUp } from '../../analysis/syntax/scope.js';
import { contains } from '../../analysis/syntax/tree.js';

/** The first of these names that means nothing at `place`, nor anywhere in `scope`. */
export function freeName(place: Node, scope: Node, ...names: [string, ...string[]]): string {
  const isFree = (name: string): boolean =>
    !lookUp(name, place) &&
    !scope.file.identifiersNamed(name).some((each) => contains(scope, each) && isVariable(each));
  for (let suffix = 2; !names.some(isFree); suffix++) names.push(`${names[0]}${suffix}`);
  return names.find(isFree)!;
}
