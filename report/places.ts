import { cached, relativeName } from '../analysis/project/paths.js';
import type { SourceFile } from '../analysis/syntax/source-file.js';
import type { Place } from './audit-types.js';

export type Locate = (file: SourceFile, offset: number) => Place;

export function locator(cwd: string): Locate {
  const nameOf = cached((file: SourceFile) => relativeName(cwd, file.path));
  return (file, offset) => ({ file: nameOf(file), ...file.positionOf(offset) });
}
