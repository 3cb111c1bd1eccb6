import { RUNTIME } from '../../analysis/flow/values.js';
import { RUNTIME_FOLDER } from '../../analysis/project/runtime-home.js';
import { isRuntimeCopy } from '../../analysis/project/runtime-copy.js';
import { sdkPackageFor } from '../../analysis/sdk/sides.js';
import { EITHER, SDK_1 } from '../../analysis/catalog/sdk-exports.js';
import { append, type SourceFile } from '../../analysis/syntax/source-file.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import type { FileChange } from '../disk/change.js';
import type { Migration } from '../migration.js';
import { FileImports } from './file-imports.js';
import { letJestResolve } from './jest.js';
import { dropLintIgnores, letLintersSkip } from './lint-ignores.js';
import { itemOf } from './list.js';
import { updateManifests } from './manifests.js';
import { moveOtherLoads } from './other-loads.js';
import { placeRuntime } from './runtime-files.js';
import { type Group, groupImports, splitByRuntimeFile, writeImports } from './write-lists.js';
import { migratedLoadsIn } from '../../analysis/sdk/frameworks/releases.js';

export interface ImportOptions {
  /** The name is used as a type alone. */
  type?: boolean;
}

/** The imports that codemods ask for. */
export class Imports {
  private readonly files = new Map<SourceFile, FileImports>();
  private readonly provided = new Map<SourceFile, string[]>();

  /** Imports `name` from a package, and returns the name to use for it at `place`. */
  add(place: Node, module: string, name: string, { type = false }: ImportOptions = {}): string {
    return this.of(place.file).add(place, module, name, type);
  }

  /** As `add`, for a helper of the copied runtime. */
  runtime(place: Node, name: string, options?: ImportOptions): string {
    return this.add(place, RUNTIME, name, options);
  }

  /** Puts a helper into the copy of the runtime that serves `place`, for a person to import. */
  provide(place: Node, name: string): void {
    append(this.provided, place.file, name);
  }

  /** Has a file take from the runtime a name that it took from SDK 1. `helper` is what the runtime calls it. */
  takeFromRuntime(file: SourceFile, name: string, helper: string = name): void {
    this.takeFrom(RUNTIME, file, name, helper);
  }

  /** As `takeFromRuntime`, for any module. */
  takeFrom(module: string, file: SourceFile, name: string, newName: string = name): void {
    const lists = this.of(file).lists.filter(({ load }) => load.specifier.startsWith(SDK_1));
    for (const { load, items } of lists) {
      for (const item of items)
        if (item.use?.name === name) Object.assign(item, itemOf(load, item.use, module), { name: newName });
    }
  }

  /** Runs last. Edits the import statements, and gives the changes to the runtime's files and the manifests. */
  write(migration: Migration): FileChange[] {
    const { facts, review, edit } = migration;
    const frameworks = facts.project.packages.flatMap((pkg) => migratedLoadsIn(facts.project, pkg));
    const edited = new Set([...edit.files, ...frameworks.map(({ source }) => source.file)]);
    const files = facts.project.files.filter((file) => {
      const matters = edited.has(file) || file.text.includes(SDK_1) || file.text.includes(RUNTIME_FOLDER);
      return matters && !isRuntimeCopy(file.text) && !review.isPinned(file) && !file.problem;
    });
    const groups = new Map<SourceFile, Group[]>();
    const runtimeUsers = new Map([...this.provided].filter(([file]) => !review.isPinned(file)));
    const dropped = new Map<SourceFile, string[]>();
    for (const file of files) {
      const resolve = (module: string): string => module.replace(EITHER, () => sdkPackageFor(facts, file));
      moveOtherLoads(migration, file, resolve);
      groups.set(file, groupImports(migration, this.of(file), resolve));
      const helpers = groups.get(file)!.flatMap(({ module, items }) => (module === RUNTIME ? items : []));
      for (const { name } of helpers) append(runtimeUsers, file, name);
      for (const { module, name } of this.of(file).lists.flatMap(({ items }) => items)) {
        if (module === RUNTIME && !helpers.some((each) => each.name === name)) append(dropped, file, name);
      }
    }
    const runtime = placeRuntime(migration, runtimeUsers, dropped);
    for (const file of runtime.avoidIndex) groups.set(file, groups.get(file)?.flatMap(splitByRuntimeFile) ?? []);
    for (const file of files) writeImports(edit, this.of(file), groups.get(file)!, runtime.specifiers.get(file) ?? '');
    const changes = [
      ...runtime.changes,
      ...updateManifests(migration, runtime.packages),
      ...letLintersSkip(migration, runtime.changes),
      ...dropLintIgnores(migration, runtime.changes),
    ];
    return letJestResolve(migration, runtime.specifiers, changes);
  }

  private of(file: SourceFile): FileImports {
    let imports = this.files.get(file);
    if (!imports) this.files.set(file, (imports = new FileImports(file)));
    return imports;
  }
}
