/** How to make the data, how a call changes it, and what the tool then returns. */
export const SHAPES = {
  object: { make: '{ count: 0 }', change: (it) => `${it}.count += 1;`, show: (it) => `${it}.count` },
  array: { make: '[]', change: (it) => `${it}.push(value);`, show: (it) => `${it}.join()` },
  map: { make: 'new Map()', change: (it) => `${it}.set(value, true);`, show: (it) => `${it}.size` },
  set: { make: 'new Set()', change: (it) => `${it}.add(value);`, show: (it) => `[...${it}].join()` },
  'filled-once': { make: '{}', change: (it) => `${it}.first ??= value;`, show: (it) => `${it}.first` },
  'read-through': {
    make: 'new Map()',
    change: (it) => `if (!${it}.has(account)) ${it}.set(account, value);`,
    show: (it) => `${it}.get(account)`,
  },
  nested: {
    make: '{ inner: { items: [] } }',
    change: (it) => `${it}.inner.items.unshift(value);`,
    show: (it) => `${it}.inner.items`,
  },
  assigned: { make: '{}', change: (it) => `Object.assign(${it}, { [value]: 1 });`, show: (it) => `Object.keys(${it})` },
  reflected: {
    make: 'Object.create(null)',
    change: (it) => `Reflect.set(${it}, value, 1);`,
    show: (it) => `Object.keys(${it})`,
  },
  parsed: { make: `JSON.parse('{"seen":""}')`, change: (it) => `${it}.seen += value;`, show: (it) => `${it}.seen` },
  cloned: {
    make: 'structuredClone({ seen: [] })',
    change: (it) => `${it}.seen.push(value);`,
    show: (it) => `${it}.seen`,
  },
  split: { make: "'a,b,c,d,e,f'.split(',')", change: (it) => `${it}.shift();`, show: (it) => `${it}.length` },
  reversed: { make: '[1, 2, 3]', change: (it) => `${it}.reverse();`, show: (it) => `${it}[0]` },
  destructured: {
    make: '{ items: [] }',
    change: (it) => `const { items } = ${it};\nitems[items.length] = value;`,
    show: (it) => `${it}.items`,
  },
  closure: { make: '((count) => () => ++count)(0)', change: () => '', show: (it) => `${it}()` },
  instance: { make: 'new Tally()', change: (it) => `${it}.bump();`, show: (it) => `${it}.total` },
  getter: { make: 'new Tally()', change: () => '', show: (it) => `${it}.next` },
  iterator: { make: '[1, 2, 3, 4, 5, 6].values()', change: () => '', show: (it) => `${it}.next().value` },
  pattern: { make: '/./g', change: () => '', show: (it) => `${it}.exec('abcdefgh')` },
  query: {
    make: 'new URLSearchParams()',
    change: (it) => `${it}.append('seen', value);`,
    show: (it) => `${it}.toString()`,
  },
  url: {
    make: "new URL('https://example.com/')",
    change: (it) => `${it}.pathname += value;`,
    show: (it) => `${it}.href`,
  },
  date: { make: 'new Date(0)', change: (it) => `${it}.setTime(${it}.getTime() + 1);`, show: (it) => `${it}.getTime()` },
  bytes: { make: 'Buffer.alloc(1)', change: (it) => `${it}.writeUInt8(${it}[0] + 1);`, show: (it) => `${it}[0]` },
  hash: {
    make: "createHash('sha256')",
    change: (it) => `${it}.update(value);`,
    show: (it) => `${it}.copy().digest('hex')`,
  },
  emitter: {
    make: 'new EventEmitter()',
    change: (it) => `${it}.on('note', () => {});`,
    show: (it) => `${it}.listenerCount('note')`,
  },
  deleted: {
    make: '{ ann1: 1, bob1: 1, ann2: 1 }',
    change: (it) => `delete ${it}[value];`,
    show: (it) => `Object.keys(${it})`,
  },
  truncated: { make: '[1, 2, 3, 4, 5, 6, 7]', change: (it) => `${it}.length -= 1;`, show: (it) => `${it}` },
  swapped: {
    make: '{ a: 1, b: 2 }',
    change: (it) => `[${it}.a, ${it}.b] = [${it}.b, ${it}.a + 1];`,
    show: (it) => `${it}.a`,
  },
  defined: {
    make: '{}',
    change: (it) => `Object.defineProperty(${it}, value, { enumerable: true });`,
    show: (it) => `Object.keys(${it})`,
  },
  'borrowed-method': { make: '[]', change: (it) => `Array.prototype.push.call(${it}, value);`, show: (it) => `${it}` },
  'bound-method': {
    make: '[]',
    change: (it) => `[value].forEach(${it}.push.bind(${it}));`,
    show: (it) => `${it}.length`,
  },
  'through-values': {
    make: '{ list: [] }',
    change: (it) => `Object.values(${it})[0].push(value);`,
    show: (it) => `${it}.list`,
  },
  'through-loop': {
    make: '[{ count: 0 }]',
    change: (it) => `for (const each of ${it}) each.count++;`,
    show: (it) => `${it}[0].count`,
  },
  'through-find': {
    make: '[{ count: 0 }]',
    change: (it) => `${it}.filter(Boolean).find(Boolean).count++;`,
    show: (it) => `${it}[0].count`,
  },
  'through-map': {
    make: "new Map([['ann', []]])",
    change: (it) => `${it}.get(account).push(value);`,
    show: (it) => `${it}.get(account)`,
  },
  'through-copy': {
    make: '{ list: [] }',
    change: (it) => `({ ...${it} }).list.push(value);`,
    show: (it) => `${it}.list`,
  },
  'through-promise': {
    make: 'Promise.resolve([])',
    change: (it) => `(await ${it}).push(value);`,
    show: (it) => `await ${it}`,
  },
  'frozen-outside': {
    make: 'Object.freeze({ list: [] })',
    change: (it) => `${it}.list.push(value);`,
    show: (it) => `${it}.list`,
  },
  proxy: { make: 'new Proxy({ count: 0 }, {})', change: (it) => `${it}.count++;`, show: (it) => `${it}.count` },
  typed: { make: 'new Uint8Array(2)', change: (it) => `${it}.fill(${it}[0] + 1);`, show: (it) => `${it}[0]` },
  headers: { make: 'new Headers()', change: (it) => `${it}.append('seen', value);`, show: (it) => `${it}.get('seen')` },
  aborted: {
    make: '[new AbortController()]',
    change: (it) => `if (value === 'ann1') ${it}[0].abort();`,
    show: (it) => `${it}[0].signal.aborted`,
  },
  generator: {
    make: '(function* () { for (let at = 0; ; at++) yield at; })()',
    change: () => ``,
    show: (it) => `${it}.next().value`,
  },
};

export const TALLY = `class Tally {
  #count = 0;
  bump() {
    this.#count++;
  }
  get total() {
    return this.#count;
  }
  get next() {
    return ++this.#count;
  }
}`;
