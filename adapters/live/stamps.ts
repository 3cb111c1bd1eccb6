import { statSync } from 'node:fs';
import { performance } from 'node:perf_hooks';

/** So few files cost less to look at than a lint's own noise. */
const ALWAYS_CHECKED = 100;
const RECHECK_MS = 1000;

/** Remembers how files and folders stood on disk, to tell later which have changed. */
export class Stamps {
  private readonly stamps = new Map<string, string>();
  private checkedAt = performance.now();

  /** Looking at every file for every file linted would be quadratic, so a large project is looked at now and then. */
  get isDue(): boolean {
    return this.stamps.size <= ALWAYS_CHECKED || performance.now() - this.checkedAt > RECHECK_MS;
  }

  watch(path: string): void {
    if (!this.stamps.has(path)) this.stamps.set(path, stampOf(path));
  }

  /** The paths that have changed. They are no longer watched. */
  takeChanged(): string[] {
    const changed: string[] = [];
    for (const [path, stamp] of this.stamps) if (stampOf(path) !== stamp) changed.push(path);
    for (const path of changed) this.stamps.delete(path);
    this.checkedAt = performance.now();
    return changed;
  }
}

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : 'missing';
  } catch {
    return 'unreadable';
  }
}
