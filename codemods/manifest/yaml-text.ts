import type { Pair, Range, Scalar, YAMLMap } from 'yaml';
import { yamlLibrary } from '../../analysis/project/formats.js';
import { insertionIndex, type JsonPath } from './json-text.js';

type Entry = Pair<Scalar<string>, Scalar<string> | YAMLMap | null>;

/** Edits the maps of strings in a YAML file as text, so that comments and quoting stay. */
export class YamlText {
  constructor(public text: string) {}

  get(path: JsonPath): unknown {
    return path.reduce((value, key) => value?.[key], this.parse().toJS());
  }

  namesIn(path: JsonPath): string[] {
    return this.entriesOf(path).map(({ key }) => key.value);
  }

  /** The map must be there and have an entry. */
  set(path: JsonPath, value: string, near: string[] = []): void {
    const [parent, name] = [path.slice(0, -1), path.at(-1)!];
    if (this.get(path) === value) return;
    this.handOverAnchor(parent, name, { keepsOwnAliases: true });
    const entries = this.entriesOf(parent);
    const existing = entries.find(({ key }) => key.value === name)?.value;
    if (existing) return this.replace(existing.range![0], existing.range![1], this.quoted(value, existing));

    const model = entries.find(({ key }) => near.includes(key.value)) ?? entries[0]!;
    const entry = `${this.quoted(name, model.key)}: ${this.quoted(value, model.value!)}`;
    const previous = entries[insertionIndex(this.namesIn(parent), name, near) - 1];
    const first = entries[0]!.key.range![0];
    const newline = this.text.includes('\r\n') ? '\r\n' : '\n';
    const isFlow = this.mapAt(parent)!.flow;
    const separator = isFlow ? ', ' : newline + this.text.slice(this.lineStart(first), first);
    if (!previous) return this.replace(first, first, entry + separator);
    const at = isFlow ? endOf(previous) : this.lineEnd(endOf(previous));
    this.replace(at, at, separator + entry);
  }

  remove(parent: JsonPath, name: string): void {
    this.handOverAnchor(parent, name, { keepsOwnAliases: false });
    const entries = this.entriesOf(parent);
    const index = entries.findIndex(({ key }) => key.value === name);
    const [previous, entry, next] = [entries[index - 1], entries[index], entries[index + 1]];
    if (!entry) return;
    const start = entry.key.range![0];
    if (this.mapAt(parent)!.flow) {
      this.replace(!next && previous ? endOf(previous) : start, next ? next.key.range![0] : endOf(entry), '');
    } else {
      const lineBreakBefore = this.text.slice(0, this.lineStart(start)).replace(/\r?\n$/, '').length;
      this.replace(lineBreakBefore, this.lineEnd(endOf(entry)), '');
    }
  }

  /**
   * Before an entry changes or goes, its anchor moves to the first alias, so that the aliases keep their value.
   * @param keepsOwnAliases leaves the anchor if only entries of the same name follow it, as an override does
   */
  private handOverAnchor(parent: JsonPath, name: string, { keepsOwnAliases }: { keepsOwnAliases: boolean }): void {
    const { isAlias, visit } = yamlLibrary();
    const entry = this.entriesOf(parent).find(({ key }) => key.value === name);
    for (const side of ['value', 'key'] as const) {
      const node = entry?.[side];
      if (!node?.anchor || (side === 'key' && keepsOwnAliases)) continue;
      const [start, end] = node.range!;
      const document = this.parse();
      const aliases: { range: Range; isOwn: boolean }[] = [];
      visit(document, (_key, each, path) => {
        if (!isAlias(each) || each.resolve(document)?.range?.[0] !== start) return;
        aliases.push({ range: each.range!, isOwn: String((path.at(-1) as Pair).key) === name });
      });
      if (!aliases[0] || (keepsOwnAliases && aliases.every(({ isOwn }) => isOwn))) continue;
      const anchor = `&${node.anchor} `;
      const at = this.text.lastIndexOf(anchor, start);
      this.replace(aliases[0].range[0], aliases[0].range[1], anchor + this.text.slice(start, end));
      this.replace(at, start, '');
      return this.handOverAnchor(parent, name, { keepsOwnAliases });
    }
  }

  private quoted(value: string, like: Scalar | YAMLMap): string {
    const type = 'type' in like ? like.type : undefined;
    if (type === 'PLAIN' && /^[\^~a-z\d][\w.^~/-]*$/i.test(value)) return value;
    const isDouble =
      type === 'QUOTE_DOUBLE' || (type === 'PLAIN' && this.text.includes('"') && !this.text.includes("'"));
    return isDouble ? JSON.stringify(value) : `'${value.replaceAll("'", "''")}'`;
  }

  private parse(): ReturnType<ReturnType<typeof yamlLibrary>['parseDocument']> {
    return yamlLibrary().parseDocument(this.text, { schema: 'failsafe' });
  }

  private mapAt(path: JsonPath): YAMLMap | undefined {
    const document = this.parse();
    const found = document.getIn(path, true);
    const node = yamlLibrary().isAlias(found) ? found.resolve(document) : found;
    return yamlLibrary().isMap(node) ? node : undefined;
  }

  private entriesOf(path: JsonPath): Entry[] {
    return (this.mapAt(path)?.items ?? []) as Entry[];
  }

  private lineStart(offset: number): number {
    return this.text.lastIndexOf('\n', offset) + 1;
  }

  private lineEnd(offset: number): number {
    return offset + this.text.slice(offset).search(/\r?\n|$/);
  }

  private replace(start: number, stop: number, text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(stop);
  }
}

function endOf({ key, value }: Entry): number {
  return (value ?? key).range![1];
}
