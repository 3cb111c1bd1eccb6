// What still names SDK 1 in a package that has left it, and is no import.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SDK_1 } from '../../analysis/catalog/sdk-exports.js';
import type { Package } from '../../analysis/project/project.js';
import { bundlerSettingsOf, EXTERNAL_FLAG } from '../../analysis/sdk/bundler-settings.js';
import type { Node } from '../../analysis/syntax/nodes.js';

export function leftoversIn(pkg: Package): { node?: Node; message: string }[] {
  const { dir, files, manifest } = pkg;
  const rewritten = [...bundlerSettingsOf(pkg).lists.values()].flat();
  const hasMocks = ['', 'src', 'test', 'tests'].some((folder) => existsSync(join(dir, folder, '__mocks__', SDK_1)));
  const mocks = `The mocks in __mocks__/${SDK_1} no longer apply. Move them to the SDK 2 packages.`;
  const stale = `names ${SDK_1}, which the project no longer uses.`;
  const settings = files
    .filter(({ name, text }) => /\.config\.\w+$/.test(name) && text.includes(SDK_1))
    .flatMap(
      (file) => file.nodesOf('Literal').find((node) => node.raw.includes(SDK_1) && !rewritten.includes(node)) ?? [],
    );
  const scripts = Object.entries(manifest.scripts ?? {}).filter(([, command]) =>
    command.replace(EXTERNAL_FLAG, '').includes(SDK_1),
  );
  return [
    ...(hasMocks ? [{ message: mocks }] : []),
    ...settings.map((node) => ({ node, message: `This setting ${stale}` })),
    ...scripts.map(([name]) => ({ message: `The script \`${name}\` ${stale}` })),
  ];
}
