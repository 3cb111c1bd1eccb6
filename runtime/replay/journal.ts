// The answers and `once` values of a replayed request, in the order in which they first arrived.
import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';

export type Entries = [id: string, value: unknown][];
/** What a `once` gave. `changes` is set for a read, and counts the rounds in which it came out differently. */
export type Recorded = [timing: 'sync' | 'async', kind: 'value' | 'error' | 'digest', json: unknown, changes?: number];

const recorder = new AsyncLocalStorage<Journal>();

export class Journal {
  readonly entries: Map<string, unknown>;
  /** Work whose outcome must be in the journal before the round ends. */
  readonly running = new Set<Promise<unknown>>();
  /** Set when something could not be recorded, so that the handler cannot run again after all. */
  mustHold = false;
  /** Set where holding is a last resort: how a read is noted without its value, to be compared when made again. */
  rereads: ((id: string, entry: Recorded, given: unknown) => Recorded) | undefined;
  private readonly counts = new Map<string, number>();
  private readonly waiting = new Map<string, () => void>();

  constructor(entries: Entries) {
    this.entries = new Map(entries);
  }

  /** Tells apart the uses of one key, as in a loop. */
  nextId(key: string): string {
    const count = (this.counts.get(key) ?? 0) + 1;
    this.counts.set(key, count);
    return `${key}#${count}`;
  }

  /** Runs the function of a `once`, which a replay will skip. */
  recording<Value>(compute: () => Value): Value {
    return recorder.run(this, compute);
  }

  isRecording(): boolean {
    return recorder.getStore() === this;
  }

  track<Value>(work: Promise<Value>): Promise<Value> {
    const done = (): void => void this.running.delete(settled);
    const settled: Promise<void> = work.then(done, done);
    this.running.add(settled);
    return work;
  }

  /** Hands out entries one at a time and in order, so that concurrent branches interleave alike in every run. */
  turnOf(id: string): Promise<void> {
    const turn = new Promise<void>((resolve) => this.waiting.set(id, resolve));
    if (this.waiting.size === 1) void this.giveTurns();
    return this.track(turn);
  }

  private async giveTurns(): Promise<void> {
    while (this.waiting.size > 0) {
      await setImmediate();
      const id = [...this.entries.keys(), ...this.waiting.keys()].find((each) => this.waiting.has(each)) as string;
      this.waiting.get(id)?.();
      this.waiting.delete(id);
    }
  }
}
