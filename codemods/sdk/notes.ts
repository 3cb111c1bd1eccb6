// What SDK 2 does otherwise, and no edit restores. Each is said once, and only where the project is concerned.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packagesOnSdk1 } from '../../analysis/sdk/sides.js';
import { SDK_1 } from '../../analysis/catalog/sdk-exports.js';
import type { Migration } from '../migration.js';

const BY_CALL: [RegExp, string][] = [
  [/^McpError$/, 'SDK 2 sends error messages without the "MCP error <code>: " prefix. The codes are the same.'],
  [
    /^createMcpExpressApp$/,
    'On localhost, createMcpExpressApp now refuses browsers from other origins. List any that you serve in `allowedOrigins`.',
  ],
];

export function noteChanges({ facts, review, notes }: Migration): void {
  const moving = [...packagesOnSdk1(facts)].filter(({ files }) => !review.isPinned(files[0]!));
  for (const [path, message] of BY_CALL) {
    const call = facts
      .sdkCalls(path)
      .find(({ site }) => moving.includes(facts.project.packageOf(site.file)) && !facts.isTest(site.file));
    if (call) notes.push({ node: call.site, message });
  }
  for (const { dir, files } of moving) {
    if (['', 'src', 'test', 'tests'].some((folder) => existsSync(join(dir, folder, '__mocks__', SDK_1)))) {
      notes.push({ message: `The mocks in __mocks__/${SDK_1} no longer apply. Move them to the SDK 2 packages.` });
    }
    const configs = files.filter(({ name, text }) => /\.config\.\w+$/.test(name) && text.includes(SDK_1));
    for (const file of configs) {
      const node = file.nodesOf('Literal').find(({ raw }) => raw.includes(SDK_1));
      if (node) notes.push({ node, message: `This setting names ${SDK_1}, which the project no longer uses.` });
    }
  }
}
