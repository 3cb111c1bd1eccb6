import type { Facts } from '../analysis/flow/facts.js';
import type { Node } from '../analysis/syntax/nodes.js';
import type { Review } from '../rules/review.js';
import type { Editor } from './edit/editor.js';
import type { Imports } from './imports/imports.js';

/** Something that the user should know about a change. It leaves the exit code alone. */
export interface Note {
  node?: Node;
  message: string;
}

/** What a codemod works with. Edits to a package that stays on SDK 1 are discarded. */
export interface Migration {
  facts: Facts;
  review: Review;
  edit: Editor;
  imports: Imports;
  notes: Note[];
}

/** Turns findings into edits. It touches neither the tree nor the disk. */
export type Codemod = (migration: Migration) => void;
