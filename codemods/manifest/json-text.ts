import type { Node } from 'jsonc-parser';
import { compareNames } from '../../analysis/project/compare-names.js';
import { isRecord, jsoncLibrary } from '../../analysis/project/formats.js';
import { cached } from '../../analysis/project/paths.js';

export type JsonPath = string[];

/** Edits JSON as text: whatever an edit does not name keeps its bytes, and new entries look like their neighbours. */
export class JsonText {
  private readonly treeOf = cached((text: string) => jsoncLibrary().parseTree(text.replace(/^\uFEFF/, ' ')));

  constructor(public text: string) {}

  get(path: JsonPath): unknown {
    const node = this.nodeAt(path);
    return node && jsoncLibrary().getNodeValue(node);
  }

  /** An object's keys or a list's strings. */
  namesIn(path: JsonPath): string[] {
    return this.nodeAt(path)?.children?.map(nameOf) ?? [];
  }

  /**
   * Sets a value, creating the objects above it.
   * @param near in an unsorted object, a new key follows the last of these that is there
   */
  set(path: JsonPath, value: unknown, near: string[] = []): void {
    const node = this.nodeAt(path);
    const [parentPath, key] = [path.slice(0, -1), path.at(-1)!];
    if (node) return this.replace(node.offset, end(node), inline(value));
    if (this.nodeAt(parentPath)?.type !== 'object') this.set(parentPath, {}, near);
    const colon = /"(\s*:[ \t]*)/.exec(this.text)?.[1] ?? ': ';
    const isNested = isRecord(value);
    this.insert(this.nodeAt(parentPath)!, key, JSON.stringify(key) + colon + (isNested ? '{}' : inline(value)), near);
    if (isNested) for (const [name, inner] of Object.entries(value)) this.set([...path, name], inner);
  }

  addItem(path: JsonPath, item: string, near: string[]): void {
    if (!this.namesIn(path).includes(item)) this.insert(this.nodeAt(path)!, item, JSON.stringify(item), near);
  }

  /** For a list whose order matters. */
  append(path: JsonPath, item: string): void {
    const list = this.nodeAt(path)!;
    this.insertAt(list, list.children!.length, JSON.stringify(item));
  }

  /** Removes a key from an object, or a string from a list. */
  remove(parentPath: JsonPath, name: string): void {
    const parent = this.nodeAt(parentPath);
    const siblings = parent?.children ?? [];
    const index = siblings.findIndex((child) => nameOf(child) === name);
    if (!parent || index === -1) return;
    const [previous, node, next] = [siblings[index - 1], siblings[index]!, siblings[index + 1]];
    if (next) this.replace(node.offset, next.offset, '');
    else if (previous) this.replace(end(previous), end(node), '');
    else this.replace(parent.offset + 1, end(parent) - 1, '');
    this.remove(parentPath, name); // A bad merge may have left the key twice.
  }

  private insert(parent: Node, name: string, entry: string, near: string[]): void {
    this.insertAt(parent, insertionIndex(parent.children?.map(nameOf) ?? [], name, near, !parent.parent), entry);
  }

  private insertAt(parent: Node, index: number, entry: string): void {
    const siblings = parent.children ?? [];
    const [first, second] = siblings;
    if (!first) return this.replace(parent.offset + 1, end(parent) - 1, this.onlyEntry(parent, entry));
    // Only the last line of a gap is repeated: comments and blank lines may come before it.
    const gap = this.text.slice(second ? end(first) : parent.offset + 1, (second ?? first).offset);
    const spacing = /(\r?\n)?[ \t]*(,[ \t]*)?$/.exec(gap)![0] || (/": /.test(this.text) ? ' ' : '');
    const separator = spacing.includes(',') ? spacing : `,${spacing}`;
    const previous = siblings[index - 1];
    if (previous) this.replace(end(previous), end(previous), separator + entry);
    else this.replace(first.offset, first.offset, entry + separator);
  }

  private onlyEntry(parent: Node, entry: string): string {
    const [, newline, step] = /(\r?\n)([ \t]*)"/.exec(this.text) ?? [];
    if (!newline) return entry;
    const indent = /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf('\n', parent.offset) + 1))![0];
    return newline + indent + step + entry + newline + indent;
  }

  private nodeAt(path: JsonPath): Node | undefined {
    let node = this.treeOf(this.text);
    for (const key of path) {
      // Of two equal keys, JSON.parse takes the last.
      node =
        node?.type === 'object' ? node.children?.findLast((child) => nameOf(child) === key)?.children?.[1] : undefined;
    }
    return node;
  }

  private replace(start: number, stop: number, text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(stop);
  }
}

/** Keeps sorted names sorted, in npm's order or in plain code order. */
export function insertionIndex(names: string[], name: string, near: string[], keepOrder = false): number {
  const orders = [(a: string, b: string) => compareNames(a, b) <= 0, (a: string, b: string) => a <= b];
  const inOrder = orders.find((precedes) =>
    names.every((other, index) => index === 0 || precedes(names[index - 1]!, other)),
  );
  if (inOrder && !keepOrder) return names.filter((other) => inOrder(other, name)).length;
  return names.findLastIndex((other) => near.includes(other)) + 1 || names.length;
}

function inline(value: unknown): string {
  return Array.isArray(value) ? `[${value.map(inline).join(', ')}]` : JSON.stringify(value);
}

function nameOf(node: Node): string {
  return String((node.type === 'property' ? node.children![0]! : node).value);
}

function end(node: Node): number {
  return node.offset + node.length;
}
