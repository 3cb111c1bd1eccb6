import type { Body } from '../syntax/tree.js';
import type { ClassNode, FunctionNode, Node } from '../syntax/nodes.js';
import type { Cell } from './solver.js';

interface Fields {
  /** By property name. `*` holds what was stored under a computed name or in a collection. */
  fields?: Map<string, Cell>;
  /** What reading each name gives, with what is inherited. */
  lookups?: Map<string, Cell>;
  /** Everything stored in the value, once something reads it by a computed name. */
  everything?: Cell;
  /** Where a lookup goes on: prototypes, spread objects and `export *`. */
  parents?: Cell;
  /** Rises when it turns out to hold code or something of the SDK, and gets it into crowded cells. */
  rank?: number;
}

export interface FunctionValue extends Fields {
  kind: 'function';
  node: FunctionNode;
}

export interface ClassValue extends Fields {
  kind: 'class';
  node: ClassNode;
  prototype: ObjectValue;
  /** Stands for instances that are made out of sight, as by a dependency injector. */
  typical: ObjectValue;
  /** What `this` can be in its methods. */
  self: Cell;
  sites: number;
}

/** Everything that one place in the source makes: a literal, a `new`, a module's exports. */
export interface ObjectValue extends Fields {
  kind: 'object' | 'list' | 'map';
  node: Node;
  class?: ClassValue;
}

/** Something reached from a library or a global, named by the way there. */
export interface External extends Fields {
  kind: 'external';
  /** A package or `node:` module, or `SDK`, `RUNTIME` or `GLOBAL`. */
  module: string;
  /** Such as `promises.readFile`, `Router().post`, or `createServer<0>` for a callback's first argument. */
  path: string;
  /** The call, `new` or subclass that made it or the object that it belongs to. */
  site?: Node;
  /** What it is a property of. */
  owner?: External;
  depth: number;
  members?: Map<string, External>;
  /** The functions that it was made from, which calling it may call. */
  wraps?: Cell;
}

interface Other extends Fields {
  /** `data` is a primitive or parsed JSON. `unknown` is whatever the analysis lost sight of. */
  kind: 'data' | 'unknown';
}

/** A string or number that the protocol gives a meaning: a method, a header or an error code. */
export interface Constant extends Fields {
  kind: 'constant';
  node: Node;
  value: string | number;
}

interface Declared extends Fields {
  kind: 'getter' | 'type';
  node: Node;
}

interface Bound extends Fields {
  kind: 'bound';
  target: Cell;
  args: Cell[];
}

export type Value = FunctionValue | ClassValue | ObjectValue | External | Other | Constant | Declared | Bound;

export const DATA: Value = { kind: 'data' };
export const UNKNOWN: Value = { kind: 'unknown' };
/** Stands for the values that a full cell dropped. Reading or calling it gives `LOST` again. */
export const LOST: Value = { kind: 'unknown' };

export { GLOBAL, RUNTIME, SDK } from '../catalog/modules.js';

/** Followed by a path: a file of the project that has been left unread, since nothing of MCP gets to it. */
export const UNREAD = '<unread>';

/**
 * One way in which a body gets run.
 * - `call`: by a call, a `new` or a getter at the site.
 * - `each`: by an array method, before it returns. `then`, `catch`, `finally`: by a promise.
 * - `library`: it is handed to `via`, which calls it whenever it likes. Unknown code has no `via`.
 */
export interface Edge {
  site: Node;
  target: Body;
  how: 'call' | 'each' | 'then' | 'catch' | 'finally' | 'library';
  via?: External | undefined;
}

/** Something from a file of the project that was not read. Unlike a library, it may do anything. */
export function isUnread(value: Value): value is External {
  return value.kind === 'external' && value.module.startsWith(UNREAD);
}

export function isExternal(value: Value, module: string, path?: string | RegExp): value is External {
  if (value.kind !== 'external' || value.module !== module) return false;
  return path === undefined || (typeof path === 'string' ? value.path === path : path.test(value.path));
}
