// What the files in transforms/ run.
import { perFileTransform } from './jscodeshift/per-file.js';
import type { Transform } from './jscodeshift/transform.js';

export { all } from './jscodeshift/all.js';
export const errorCodes: Transform = perFileTransform('no-renumbered-error-code');
export const corsHeaders: Transform = perFileTransform('require-mcp-headers');
