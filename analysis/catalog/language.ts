// The methods of JavaScript's own strings, numbers, arrays, maps and the like.

const names = (...lines: string[]): Set<string> => new Set(lines.join(' ').split(' '));

/** No library is known to give these names to anything with an effect, so the receiver need not be known. */
export const UNAMBIGUOUS_METHODS = names(
  'toString toLocaleString valueOf hasOwnProperty toJSON',
  'charAt charCodeAt codePointAt startsWith endsWith includes indexOf lastIndexOf localeCompare matchAll',
  'padStart padEnd split substr substring trimStart trimEnd toLowerCase toUpperCase toLocaleLowerCase toLocaleUpperCase',
  'toFixed toPrecision toISOString toUTCString toLocaleDateString toLocaleTimeString getTime',
  'toSorted toReversed flat slice',
);

/** The same holds for these where the first argument is of this kind. */
export const UNAMBIGUOUS_WITH = {
  nothing: names('trim normalize entries'),
  pattern: names('replace replaceAll match search'),
  function: names('map flatMap filter some every findIndex findLast findLastIndex reduce reduceRight forEach'),
  separator: names('join replace replaceAll'),
};

/** Methods that change nothing, where the receiver is built in. Responses and file statistics count as built in. */
export const READING_METHODS = names(
  ...UNAMBIGUOUS_METHODS,
  ...Object.values(UNAMBIGUOUS_WITH).flatMap((each) => [...each]),
  'at concat repeat exec test find get getAll has keys values with toSpliced toDateString toTimeString',
  'getFullYear getMonth getDate getDay getHours getMinutes getSeconds getMilliseconds getTimezoneOffset',
  'getUTCFullYear getUTCMonth getUTCDate getUTCDay getUTCHours getUTCMinutes getUTCSeconds getUTCMilliseconds',
  'isFile isDirectory isSymbolicLink json text arrayBuffer subarray equals',
);

/** Methods that change their receiver. */
export const CHANGING_METHODS = names(
  'push pop shift unshift splice sort reverse fill copyWithin set add delete clear next',
  'setTime setFullYear setMonth setDate setHours setMinutes setSeconds setMilliseconds',
  'setUTCFullYear setUTCMonth setUTCDate setUTCHours setUTCMinutes setUTCSeconds setUTCMilliseconds',
);

/** Methods that put their arguments into their receiver. */
export const STORING_METHODS = names('push unshift splice set add');

/** Calls whose result shares nothing with their receiver or arguments, and those that share its items. */
export const MAKES_NEW_DATA = names('split match matchAll exec keys parse json toString join stringify');
export const COPIES_ONE_LEVEL = names(
  'slice filter map flat flatMap concat toSorted toReversed toSpliced values entries from fromEntries',
);

/** Types whose values have only built-in methods. */
export const BUILT_IN_TYPES = names('Array ReadonlyArray Map ReadonlyMap WeakMap Set ReadonlySet WeakSet Date RegExp');

/** Built-ins that pass their later arguments on to the callback that is their first. */
export const GIVES_REST_TO_CALLBACK = names(
  'setTimeout setInterval setImmediate nextTick forEach map flatMap filter some every',
);

/** Built-ins that call an argument, with its positions. */
export const CALLBACK_POSITIONS = new Map<string, number[]>([
  ...[...UNAMBIGUOUS_WITH.function, ...names('Promise catch finally find sort toSorted')].map(at(0)),
  ...[...names('setTimeout setImmediate queueMicrotask nextTick')].map(at(0)),
  ...[...names('from groupBy replace replaceAll')].map(at(1)),
  ['then', [0, 1]],
]);

function at(position: number): (name: string) => [string, number[]] {
  return (name) => [name, [position]];
}
