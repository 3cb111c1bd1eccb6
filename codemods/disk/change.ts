/** One file's part in a run. `before` is undefined for a new file, and `after` for a deleted one. */
export interface FileChange {
  /** Absolute. */
  path: string;
  before: string | undefined;
  after: string | undefined;
}
