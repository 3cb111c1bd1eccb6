// `withInputRounds` comes in three sizes, and the index names the smallest that serves a project.
import { runtimeFileOf } from './index-file.js';

const FULL = 'withInputRounds';
const REPLAY = 'withReplayRounds';
const HELD = 'withHeldRounds';

/** These appear in an index only as what stands behind `withInputRounds`. */
export function isTierName(name: string): boolean {
  return name === REPLAY || name === HELD;
}

/** Gives the export that stands behind each of a project's names. */
export function sourcesFor(names: string[]): (name: string) => string {
  const files = names.filter((name) => name !== FULL).map(runtimeFileOf);
  const replays = files.some((file) => file.startsWith('replay/'));
  const tier = files.some((file) => /^http\/(input-rounds|used-states)$/.test(file)) ? FULL : replays ? REPLAY : HELD;
  return (name) => (name === FULL ? tier : name);
}
