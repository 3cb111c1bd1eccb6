// Mocks that a test runner finds by SDK 1's name. With SDK 2 the tests would get the real thing.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SDK_1 } from '../catalog/sdk-exports.js';
import { isRecord } from '../project/formats.js';
import type { Package } from '../project/project.js';
import type { SourceFile } from '../syntax/source-file.js';
import { keyOf, textOf } from '../syntax/tree.js';

const MOCK_FOLDERS = ['', 'src/', 'test/', 'tests/'].map((parent) => `${parent}__mocks__/@modelcontextprotocol`);
const OF_SDK_2 = /@modelcontextprotocol\/\(?(server|client)\b/;

/** The folders and configs that have them, and none for SDK 2. */
export function staleMocksOf({ dir, files, manifest }: Package): string[] {
  const folders = MOCK_FOLDERS.filter((folder) => {
    const names = existsSync(join(dir, folder)) ? readdirSync(join(dir, folder)) : [];
    return names.some((name) => /^sdk\b/.test(name)) && !names.some((name) => /^(server|client)\b/.test(name));
  });
  const configs = files.filter(
    ({ name, text }) => /\b(jest|vitest)\b.*config\.\w+$/.test(name) && text.includes(SDK_1),
  );
  const mapper = isRecord(manifest['jest']) ? manifest['jest']['moduleNameMapper'] : undefined;
  return [
    ...folders.map((folder) => `${folder}/sdk`),
    ...configs.filter((file) => mapsOnlySdk1(entriesIn(file))).map(({ name }) => name),
    ...(isRecord(mapper) && mapsOnlySdk1(Object.entries(mapper)) ? ['package.json'] : []),
  ];
}

function entriesIn(file: SourceFile): [string, string][] {
  return file.nodesOf('Property').map((property) => [keyOf(property) ?? '', textOf(property.value)]);
}

/** An entry that leads back into the SDK only helps the runner to find it. */
function mapsOnlySdk1(entries: [string, unknown][]): boolean {
  const isMock = (target: string): boolean => !/node_modules|^['"]?@modelcontextprotocol|resolve\(['"]@/.test(target);
  const mocksSdk1 = entries.some(([pattern, target]) => pattern.includes(SDK_1) && isMock(String(target)));
  return mocksSdk1 && !entries.some(([pattern]) => OF_SDK_2.test(pattern));
}
