import { setFlagsFromString } from 'node:v8';

/**
 * Fits V8 to an analysis, which is over in seconds. Call it once the modules are loaded: after any change of flags,
 * Node compiles its own modules from source.
 */
export function tuneForAnalysis(): void {
  // Inlining takes a quarter of all CPU time, and its code comes too late to repay that.
  setFlagsFromString('--no-turbo-inlining');
}
