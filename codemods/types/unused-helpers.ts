// Takes `Loose` out of the copied runtime once nothing uses it.
import { basename, dirname, extname, join } from 'node:path';
import { isInside } from '../../analysis/project/paths.js';
import type { Project } from '../../analysis/project/project.js';
import { isRuntimeCopy, isUneditedCopy, withNewHash } from '../../analysis/project/runtime-copy.js';
import { RUNTIME_FOLDER } from '../../analysis/project/runtime-home.js';
import type { FileChange } from '../disk/change.js';
import { runtimeFileOf } from '../runtime-copy.js';
import { LOOSE_HELPERS } from './tighten.js';

export function withoutUnusedHelpers(project: Project, changes: FileChange[]): FileChange[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const textAt = (path: string): string => byPath.get(path)?.after ?? project.fileAt(path)?.text ?? '';
  const set = (path: string, after: string | undefined): void =>
    void byPath.set(path, { path, before: project.fileAt(path)?.text, after });

  const indexes = project.files.filter(({ path, isTypeScript }) => {
    const isIndex = basename(dirname(path)) === RUNTIME_FOLDER && basename(path).startsWith('index.');
    return isIndex && isTypeScript && isUneditedCopy(textAt(path));
  });
  for (const index of indexes) {
    const helperFile = join(dirname(index.path), runtimeFileOf('Loose') + extname(index.path));
    const { dir } = project.packageOf(index);
    const users = project.files.filter(({ path }) => isInside(path, dir) && path !== index.path && path !== helperFile);
    const unused = LOOSE_HELPERS.filter((name) => !users.some(({ path }) => importsName(textAt(path), name)));
    let text = textAt(index.path);
    for (const name of unused)
      text = text.replace(new RegExp(String.raw`^export (type )?\{ ?${name} ?\}.*\r?\n`, 'm'), '');
    const isEmpty = !/^export /m.test(text);
    if (text !== textAt(index.path)) set(index.path, isEmpty ? undefined : withNewHash(text));
    if (unused.length === LOOSE_HELPERS.length && isUneditedCopy(textAt(helperFile))) set(helperFile, undefined);
  }
  return [...byPath.values()].filter(({ before, after }) => before !== after);
}

function importsName(text: string, name: string): boolean {
  return (text.includes(RUNTIME_FOLDER) || isRuntimeCopy(text)) && new RegExp(String.raw`\b${name}\b`).test(text);
}
