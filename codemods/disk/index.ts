// Nothing outside this folder writes to a project.
export { applyChanges } from './apply.js';
export type { FileChange } from './change.js';
export { dataFolder } from './data-folder.js';
export { writeOutput } from './files.js';
export { withLock } from './lock.js';
export { interruptedRun, settleInterruptedRun } from './recovery.js';
export { findUndoRoot, undo } from './undo.js';
