import { RUNTIME } from '../../analysis/flow/values.js';
import { RUNTIME_FOLDER } from '../../analysis/project/runtime-home.js';
import { type Load, loadsIn, sdk1LoadsIn, usesOfVariable } from '../../analysis/sdk/loads.js';
import { CLIENT, destinationOf, EITHER, SERVER, sdk1PathOf } from '../../analysis/catalog/sdk-exports.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Identifier, Node } from '../../analysis/syntax/nodes.js';
import { isVariable, lookUp } from '../../analysis/syntax/scope.js';
import { type Item, itemOf } from './list.js';
import { frameworkDestinationOf } from '../../analysis/catalog/hosts.js';

export interface List {
  load: Load;
  /** As they are in SDK 2. */
  items: Item[];
}

const RUNTIME_SPECIFIER = new RegExp(`^\\..*/${RUNTIME_FOLDER}(/index(\\.[cm]?[jt]s)?)?$`);

/** What one file imports, and what codemods want it to. */
export class FileImports {
  readonly lists: List[];
  /** Modules that are held whole, in a variable. */
  readonly namespaces: Load[];
  readonly added: Item[] = [];
  /** Items that new code refers to, with the offset of the first such code. */
  readonly wanted = new Map<Item, number>();
  private readonly claimed = new Set<string>();

  constructor(readonly file: SourceFile) {
    const others = loadsIn(file, (specifier) => sdk1PathOf(specifier) === undefined);
    const loads = [...sdk1LoadsIn(file), ...others].sort((a, b) => a.source.start - b.source.start);
    this.lists = loads.filter(({ form }) => form === 'list').map((load) => ({ load, items: [] }));
    this.namespaces = loads.filter(({ namespace }) => namespace);
    for (const list of this.lists) list.items = this.itemsOf(list.load);
  }

  add(place: Node, module: string, name: string, isType: boolean): string {
    const existing = this.lists.flatMap(({ items }) => items).filter(({ variable }) => variable);
    let item = [...existing, ...this.added].find((each) => {
      return each.name === name && provides(each.module, module) && isVisible(each, place);
    });
    if (!item) this.added.push((item = { module, name, local: this.freeName(name), isType }));
    item.isType &&= isType;
    this.wanted.set(item, Math.min(place.start, this.wanted.get(item) ?? Infinity));
    return item.local;
  }

  private itemsOf(load: Load): Item[] {
    const path = sdk1PathOf(load.specifier);
    const module = RUNTIME_SPECIFIER.test(load.specifier) ? RUNTIME : load.specifier;
    return load.uses.flatMap((use) => {
      const item = itemOf(load, use, module);
      const moved = frameworkDestinationOf(load.specifier, use.name);
      if (path === undefined && !moved) return item;
      // A name that SDK 2 lacks is either unused, or replaced by a codemod, or keeps the package on SDK 1.
      const destination = moved ?? destinationOf(path!, use.name);
      if (!destination) return [];
      const isRenamed = item.variable?.name === use.name && destination.name !== use.name;
      if (isRenamed && this.canRename(item.variable!, destination.name)) item.local = destination.name;
      return { ...item, ...destination };
    });
  }

  private canRename(variable: Identifier, name: string): boolean {
    // Types in comments would go on using the old name.
    const inComment = new RegExp(`@\\w+\\s+\\{[^}]*\\b${variable.name}\\b`);
    const isInJsDoc = !this.file.isTypeScript && this.file.comments.some(({ value }) => inComment.test(value));
    if (isInJsDoc || this.file.identifiersNamed(name).some(isVariable)) return false;
    this.claimed.add(name);
    return true;
  }

  private freeName(name: string): string {
    const capitalised = name[0]!.toUpperCase() + name.slice(1);
    const prefixed = (name === capitalised ? 'Mcp' : 'mcp') + capitalised;
    let local = name;
    for (let count = 1; this.isTaken(local); count++) local = count === 1 ? prefixed : prefixed + count;
    this.claimed.add(local);
    return local;
  }

  private isTaken(name: string): boolean {
    return this.claimed.has(name) || this.file.identifiersNamed(name).some(isVariable);
  }
}

function provides(held: string, wanted: string): boolean {
  const isEither = (module: string): boolean => module === EITHER || module === SERVER || module === CLIENT;
  return held === wanted || ((held === EITHER || wanted === EITHER) && isEither(held) && isEither(wanted));
}

function isVisible({ variable }: Item, place: Node): boolean {
  return !variable || lookUp(variable.name, place)?.identifier.start === variable.start;
}

/** Whether edits have taken away every use that a variable had. */
export function lostItsUses(variable: Identifier, survives: (node: Node) => boolean): boolean {
  const uses = usesOfVariable(variable);
  return uses.length > 0 && !uses.some(survives);
}
