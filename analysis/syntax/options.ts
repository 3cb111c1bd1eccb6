import type { Node, NodeOf } from './nodes.js';
import { definitionOf } from './scope.js';
import { propertyOf } from './tree.js';

/** A property of an options object that is written out, in place or in a variable. */
export function optionIn(options: Node | undefined, name: string): NodeOf<'Property'> | undefined {
  const object = options && definitionOf(options);
  return object?.type === 'ObjectExpression' ? propertyOf(object, name) : undefined;
}
