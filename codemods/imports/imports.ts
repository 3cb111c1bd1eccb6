import type { FileChange } from '../disk/change.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import type { Migration } from '../migration.js';

/** The imports that codemods ask for. */
export class Imports {
  /** Imports `name` from a package, and returns the name to use for it at `place`. */
  add(_place: Node, _module: string, name: string): string {
    return name;
  }

  /** As `add`, for a helper of the copied runtime. */
  runtime(_place: Node, name: string): string {
    return name;
  }

  /** Runs last. Edits the import statements, and gives the changes to the runtime's files and the manifests. */
  write(_migration: Migration): FileChange[] {
    return [];
  }
}
