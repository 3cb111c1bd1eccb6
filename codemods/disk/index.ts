// Nothing outside this folder writes to a project.
export { applyChanges } from './apply.js';
export type { FileChange } from './change.js';
export { dataFolder } from './data-folder.js';
export { removeIfEmpty, writeOutput } from './files.js';
export { withLock } from './lock.js';
export { interruptedRun, settleInterruptedRun } from './recovery.js';
export { asOneRun, recordingWrites } from './steps.js';
export { findUndoRoot, originalTexts, undo } from './undo.js';
