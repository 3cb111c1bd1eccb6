import picocolors from 'picocolors';

/** Left to itself, picocolors also colours a pipe wherever `CI` is set, and on Windows. */
export const hasColour: boolean = picocolors.isColorSupported && (!!process.stdout.isTTY || !!process.env.FORCE_COLOR);

export const colours = picocolors.createColors(hasColour);
