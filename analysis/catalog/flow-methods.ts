// How values pass through the methods of arrays, maps, promises and functions. A method is known by its name.

/** Each group of names shares one model in `flow/built-in-methods.ts`. */
export const COLLECTION_METHODS = {
  visit: ['forEach', 'some', 'every', 'findIndex', 'findLastIndex'],
  replace: ['replace', 'replaceAll'],
  map: ['map'],
  flatMap: ['flatMap'],
  flat: ['flat'],
  concat: ['concat'],
  select: ['filter', 'sort', 'toSorted'],
  find: ['find', 'findLast'],
  reduce: ['reduce', 'reduceRight'],
  copy: ['slice', 'splice', 'reverse', 'toReversed', 'toSpliced', 'values'],
  entries: ['entries'],
  take: ['get', 'at', 'pop', 'shift', 'deref', 'getStore'],
  append: ['push', 'unshift', 'add'],
  set: ['set'],
};

/** Libraries use these names for other things, such as routes and queues. */
export const ALSO_IN_LIBRARIES = /^(get|set|add|push|unshift)$/;

/** Globals whose functions are named like the methods of a collection, as `Object.values` is. */
export const NAMESPACES = /^(Object|Reflect)$/;
