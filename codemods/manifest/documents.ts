import { join } from 'node:path';
import type { ManifestFile } from '../../analysis/project/manifest.js';
import { readIfPresent } from '../../analysis/project/paths.js';
import { PNPM_WORKSPACE } from '../../analysis/project/workspace.js';
import type { FileChange } from '../disk/change.js';
import { type JsonPath, JsonText } from './json-text.js';
import { YamlText } from './yaml-text.js';

/** An object of package names somewhere in a file. */
export interface Table {
  document: JsonText | YamlText;
  path: JsonPath;
}

/** The files under edit. Each is opened once, so that the edits of several packages to a shared one add up. */
export class Documents {
  private readonly opened = new Map<string, { before: string; document: JsonText | YamlText }>();

  manifestOf({ manifestPath, manifestText }: ManifestFile): JsonText {
    if (!this.opened.has(manifestPath)) {
      this.opened.set(manifestPath, { before: manifestText, document: new JsonText(manifestText) });
    }
    return this.opened.get(manifestPath)!.document as JsonText;
  }

  /** Where pnpm, yarn or bun keeps a catalog that lists `dependency`. */
  catalog(root: WorkspaceRoot, catalogName: string, dependency: string): Table | undefined {
    const paths = [['catalogs', catalogName], ...(catalogName === 'default' ? [['catalog']] : [])];
    const tables = this.tables(root, [...paths, ...paths.map((path) => ['workspaces', ...path])]);
    return tables.find(({ document, path }) => document.namesIn(path).includes(dependency));
  }

  overrides(root: WorkspaceRoot): Table[] {
    return this.tables(root, [['overrides'], ['resolutions'], ['pnpm', 'overrides']]);
  }

  changes(): FileChange[] {
    const all = Array.from(this.opened, ([path, { before, document }]) => ({ path, before, after: document.text }));
    return all.filter(({ before, after }) => before !== after);
  }

  private tables({ dir, manifest }: WorkspaceRoot, paths: JsonPath[]): Table[] {
    const yamlFiles = [PNPM_WORKSPACE, '.yarnrc.yml'].flatMap((name) => this.yamlAt(join(dir, name)) ?? []);
    const documents = [...yamlFiles, ...(manifest ? [this.manifestOf(manifest)] : [])];
    return documents.flatMap((document) => paths.map((path) => ({ document, path })));
  }

  private yamlAt(path: string): JsonText | YamlText | undefined {
    const before = this.opened.has(path) ? undefined : readIfPresent(path);
    if (before !== undefined) this.opened.set(path, { before, document: new YamlText(before) });
    return this.opened.get(path)?.document;
  }
}

export interface WorkspaceRoot {
  dir: string;
  /** A pnpm workspace needs none. */
  manifest: ManifestFile | undefined;
}
