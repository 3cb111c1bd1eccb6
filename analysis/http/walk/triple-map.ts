const SLOT = 4;

/** From three small whole numbers to one. A `Map` would need them joined into a key that it is slow to hash. */
export class TripleMap {
  size = 0;
  /** Each slot has the three numbers, then the value plus one, so that 0 marks it as free. */
  private slots = new Int32Array(SLOT * 256);

  get(a: number, b: number, c: number): number | undefined {
    const stored = this.slots[this.find(a, b, c) + 3]!;
    return stored ? stored - 1 : undefined;
  }

  /** The key must be new. */
  add(a: number, b: number, c: number, value: number): void {
    if (++this.size * SLOT * 2 > this.slots.length) this.grow();
    this.put(a, b, c, value + 1);
  }

  private put(a: number, b: number, c: number, stored: number): void {
    const { slots } = this;
    const at = this.find(a, b, c);
    slots[at] = a;
    slots[at + 1] = b;
    slots[at + 2] = c;
    slots[at + 3] = stored;
  }

  /** The slot that has the key, or else the free one where it would go. */
  private find(a: number, b: number, c: number): number {
    const { slots } = this;
    const mask = slots.length - SLOT;
    const hash = Math.imul(a, 0x9e3779b1) ^ Math.imul(b, 0x85ebca6b) ^ Math.imul(c, 0xc2b2ae35);
    let at = (hash ^ (hash >>> 15)) & mask;
    while (slots[at + 3] && (slots[at] !== a || slots[at + 1] !== b || slots[at + 2] !== c)) at = (at + SLOT) & mask;
    return at;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += SLOT) {
      if (old[at + 3]) this.put(old[at]!, old[at + 1]!, old[at + 2]!, old[at + 3]!);
    }
  }
}
