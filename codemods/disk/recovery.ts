import { resolve } from 'node:path';
import { realPath } from '../../analysis/project/paths.js';
import { UserError } from '../../analysis/project/user-error.js';
import { isLockedByAnotherProcess } from './lock.js';
import { nextSlot, pathOf, readRecord, setPending, type Slot, slotsOf, stateOf } from './record.js';
import { discard, removeStaged } from './swap.js';

export interface InterruptedRun {
  /** How much of the run is in the project. It is whole unless this is `partial`. */
  state: 'none' | 'partial' | 'all';
  message: string;
}

/** What a killed run or undo left behind, if anything. Writes nothing. */
export function interruptedRun(root: string): InterruptedRun | undefined {
  const slot = pendingSlot(root);
  if (!slot || isLockedByAnotherProcess(slot.root)) return undefined;
  return describe(slot);
}

/**
 * Tidies up after a killed run that left the project whole, and returns what to tell the user. Throws where it left the
 * project half changed. Call it inside `withLock`, before the project is read.
 */
export function settleInterruptedRun(root: string): string | undefined {
  // A run that was killed while it wrote its record had touched nothing else.
  removeStaged([{ path: pathOf(nextSlot(root)) }]);
  const slot = pendingSlot(root);
  if (!slot) return undefined;
  const { state, message } = describe(slot);
  if (state === 'partial') throw new UserError(message);
  const record = readRecord(slot);
  removeStaged(record.files);
  if (state === 'all') setPending(slot, false);
  else discard(slot, record);
  return message;
}

function pendingSlot(root: string): Slot | undefined {
  return slotsOf(realPath(resolve(root))).findLast(({ isPending }) => isPending);
}

function describe(slot: Slot): InterruptedRun {
  const states = readRecord(slot).files.map(stateOf);
  const changed = states.filter((state) => state === 'after').length;
  const opening = 'An earlier run was interrupted';
  if (changed === 0) return { state: 'none', message: `${opening}. The project is whole, with none of its changes.` };
  if (changed === states.length) {
    return { state: 'all', message: `${opening}. The project is whole, with all of its changes.` };
  }
  const message = `${opening} with ${changed} of ${states.length} files changed. \`mcp-migrate undo\` restores them.`;
  return { state: 'partial', message };
}
