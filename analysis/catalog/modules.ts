// Names for the sources of values that are no package.

/** Every entry point of SDK 1 and of the SDK 2 packages, which export the same things under the same names. */
export const SDK = '<sdk>';
/** The helpers that a migration copied into the project. */
export const RUNTIME = '<runtime>';
export const GLOBAL = '<global>';
