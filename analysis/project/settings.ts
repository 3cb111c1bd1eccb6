// The files from which a program may take its settings.
import type * as Glob from 'tinyglobby';
import { loadLibrary } from './formats.js';
import type { ManifestFile } from './manifest.js';
import { cached, readIfPresent } from './paths.js';

const textsOf = cached(({ dir }: ManifestFile): string[] => {
  const { globSync }: typeof Glob = loadLibrary('tinyglobby');
  const patterns = ['**/*.{json,jsonc,json5,yaml,yml,toml,ini}', '**/.env*'];
  const paths = globSync(patterns, { cwd: dir, absolute: true, deep: 4, ignore: ['**/node_modules/**'] });
  return paths.map((path) => readIfPresent(path) ?? '');
});

/** Whether one of the package's files sets something to this word, in any case. An item of a list does not count. */
export function settingsHaveValue(pkg: ManifestFile, word: string): boolean {
  const setting = new RegExp(`[:=]\\s*["']?${word}["']?\\s*([,}#]|$)`, 'im');
  return textsOf(pkg).some((text) => setting.test(text));
}
