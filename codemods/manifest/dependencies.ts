import {
  DEPENDENCY_SECTIONS,
  type DependencySection,
  type ManifestFile,
  writtenRange,
} from '../../analysis/project/manifest.js';
import type { Package, Project } from '../../analysis/project/project.js';
import { strings } from '../../analysis/project/tsconfig.js';
import { catalogNameOf } from '../../analysis/project/workspace.js';
import type { FileChange } from '../disk/change.js';
import { Documents, type Table, type WorkspaceRoot } from './documents.js';
import type { JsonText } from './json-text.js';

export interface DependencyRequest {
  pkg: Package;
  /** A package that is declared already keeps its range; name it under `raise` too to change that. */
  add?: Record<string, { range: string; dev?: boolean }>;
  remove?: string[];
  /** Sets the range wherever the package is declared: in package.json, its catalog or the workspace's root. */
  raise?: Record<string, string>;
}

const BUNDLE_LISTS = ['bundleDependencies', 'bundledDependencies'];
const PER_PACKAGE_SETTINGS = ['peerDependenciesMeta', 'dependenciesMeta'];

/** Takes the requests of all packages at once, since they may share a catalog or a root package.json. */
export function updateDependencies(
  project: Project,
  requests: DependencyRequest[],
  documents: Documents = new Documents(),
): FileChange[] {
  const editors = requests.map((request) => new DependencyEditor(project, documents, request));
  for (const editor of editors) editor.editPackage();
  for (const editor of editors) editor.dropUnusedSharedEntries();
  return documents.changes();
}

class DependencyEditor {
  private readonly json: JsonText;
  private readonly root: WorkspaceRoot;
  private readonly members: ManifestFile[];
  private readonly removed: string[];
  private readonly added: string[] = [];

  constructor(
    project: Project,
    private readonly documents: Documents,
    private readonly request: DependencyRequest,
  ) {
    const workspace = project.layout.workspaceOf(request.pkg.dir);
    const dir = workspace?.dir ?? request.pkg.dir;
    this.json = documents.manifestOf(request.pkg);
    this.root = { dir, manifest: project.layout.manifestIn(dir) };
    this.members = workspace ? project.layout.membersOf(workspace) : [request.pkg];
    this.removed = request.remove ?? [];
  }

  editPackage(): void {
    const { add = {}, raise = {} } = this.request;
    // What is added takes after the SDK package that it replaces or joins.
    const declared = DEPENDENCY_SECTIONS.flatMap((section) => this.json.namesIn([section]));
    const model =
      this.removed.find((name) => declared.includes(name)) ??
      declared.find((name) => /^@modelcontextprotocol\/(server|client|sdk)$/.test(name));
    for (const [name, { range, dev = false }] of Object.entries(add)) this.add(name, range, dev, model);
    for (const [name, range] of Object.entries(raise)) this.raise(name, range);
    for (const name of this.removed) this.remove(name);
  }

  /** A catalog entry goes with the last package that used it. */
  dropUnusedSharedEntries(): void {
    for (const name of this.removed) {
      const ranges = this.members.flatMap((member) => rangesIn(this.documents.manifestOf(member), name));
      const oldRange = writtenRange(this.request.pkg.manifest, name);
      if (oldRange && this.request.pkg.dir === this.root.dir) {
        for (const table of this.documents.overrides(this.root)) inlineOverrides(table, name, oldRange);
      }
      const overrides = this.documents.overrides(this.root).map(({ document, path }) => document.get([...path, name]));
      const inUse = strings([...ranges, ...overrides]).map(catalogNameOf);
      for (const section of DEPENDENCY_SECTIONS) {
        const catalogName = catalogNameOf(this.request.pkg.manifest[section]?.[name] ?? '');
        if (!catalogName || inUse.includes(catalogName)) continue;
        const table = this.documents.catalog(this.root, catalogName, name);
        table?.document.remove(table.path, name);
      }
    }
  }

  private add(name: string, range: string, dev: boolean, model: string | undefined): void {
    const present = sectionsOf(this.json, name);
    if (present.some((section) => dev || section !== 'devDependencies')) return;
    const modelSections = model ? sectionsOf(this.json, model) : [];
    const sections = dev ? ['devDependencies' as const] : sectionsFor(name, modelSections);
    const near = [...(model ? [model] : []), ...this.added];
    for (const section of sections.filter((wanted) => !present.includes(wanted))) {
      const kept = this.json.get(['devDependencies', name]);
      const modelRange = model && (this.json.get([section, model]) ?? rangesIn(this.json, model)[0]);
      const written = kept ?? this.overrideOf(name) ?? this.throughCatalog(name, range, model, modelRange);
      this.json.set([section, name], written, [...near, ...DEPENDENCY_SECTIONS]);
    }
    if (sections.includes('dependencies') && !sections.includes('devDependencies'))
      this.removeEntry('devDependencies', name);
    this.added.push(name);
    if (model && !dev) this.copySettings(model, name, sections, near);
  }

  /** npm rejects a dependency whose range differs from its override, and the override decides anyway. */
  private overrideOf(name: string): string | undefined {
    const ranges = this.documents.overrides(this.root).map(({ document, path }) => document.get([...path, name]));
    return ranges.find((range): range is string => typeof range === 'string' && /^[\^~>\d]/.test(range));
  }

  /** Lists the package in the model's catalog, if it has one, and returns what package.json should say. */
  private throughCatalog(name: string, range: string, model: string | undefined, modelRange: unknown): string {
    const catalogName = typeof modelRange === 'string' ? catalogNameOf(modelRange) : undefined;
    const table = catalogName && model && this.documents.catalog(this.root, catalogName, model);
    if (!table) return range;
    const listed = table.document.get([...table.path, name]);
    // Other members rely on an entry that is there, so it is not ours to change.
    if (listed !== undefined && listed !== range) return range;
    table.document.set([...table.path, name], range, [model, ...this.added]);
    return modelRange as string;
  }

  private copySettings(model: string, name: string, sections: DependencySection[], near: string[]): void {
    for (const field of PER_PACKAGE_SETTINGS) {
      const settings = this.json.get([field, model]);
      const applies = field !== 'peerDependenciesMeta' || sections.includes('peerDependencies');
      if (settings && applies && !this.json.get([field, name])) this.json.set([field, name], settings, near);
    }
    for (const field of BUNDLE_LISTS) {
      if (this.json.namesIn([field]).includes(model)) this.json.addItem([field], name, near);
    }
  }

  private raise(name: string, range: string): void {
    const isHoisted = sectionsOf(this.json, name).length === 0 && this.root.manifest;
    const json = isHoisted ? this.documents.manifestOf(this.root.manifest!) : this.json;
    for (const section of sectionsOf(json, name)) {
      const written = String(json.get([section, name]));
      const catalogName = catalogNameOf(written);
      const table = catalogName && this.documents.catalog(this.root, catalogName, name);
      if (table) table.document.set([...table.path, name], range);
      // A link, a fork or an alias is a choice that a version range cannot stand in for.
      else if (!/[:/]/.test(written)) json.set([section, name], range);
    }
    // An override would hold the old version in place, and npm rejects one that differs from a direct dependency.
    for (const { document, path } of this.documents.overrides(this.root)) {
      const pinned = document.get([...path, name]);
      if (typeof pinned === 'string' && !/[$:/]/.test(pinned)) document.set([...path, name], range);
    }
  }

  private remove(name: string): void {
    for (const field of [...DEPENDENCY_SECTIONS, ...PER_PACKAGE_SETTINGS, ...BUNDLE_LISTS])
      this.removeEntry(field, name);
  }

  private removeEntry(field: string, name: string): void {
    if (!this.json.namesIn([field]).includes(name)) return;
    this.json.remove([field], name);
    if (this.json.namesIn([field]).length === 0) this.json.remove([], field);
  }
}

/** A library's users supply the SDK as a peer, but not the helpers that our code brings along. */
function sectionsFor(name: string, modelSections: DependencySection[]): DependencySection[] {
  const isHelper = !name.startsWith('@modelcontextprotocol/') && name !== 'zod';
  const isPeer = modelSections.includes('peerDependencies');
  return modelSections.length === 0 || (isHelper && isPeer) ? ['dependencies'] : modelSections;
}

function sectionsOf(json: JsonText, name: string): DependencySection[] {
  return DEPENDENCY_SECTIONS.filter((section) => json.namesIn([section]).includes(name));
}

function rangesIn(json: JsonText, name: string): unknown[] {
  return json.text.includes(name) ? sectionsOf(json, name).map((section) => json.get([section, name])) : [];
}

/**
 * Another dependency may still bring the removed package, and a pin is often there for a security fix, so pins stay.
 * One that refers to the removed declaration, as `$name`, would fail the install: it gets the range itself.
 */
function inlineOverrides({ document, path }: Table, name: string, range: string): void {
  for (const key of document.namesIn(path)) {
    const value = document.get([...path, key]);
    if (value === `$${name}`) document.set([...path, key], range);
    else if (typeof value === 'object') inlineOverrides({ document, path: [...path, key] }, name, range);
  }
}
