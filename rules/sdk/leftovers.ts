// What still names SDK 1 in a package that has left it, and is no import.
import { SDK_1 } from '../../analysis/catalog/sdk-exports.js';
import type { Package } from '../../analysis/project/project.js';
import { importsSdk } from '../../analysis/project/read-source.js';
import { isRuntimeCopy } from '../../analysis/project/runtime-copy.js';
import { bundlerSettingsOf, EXTERNAL_FLAG } from '../../analysis/sdk/bundler-settings.js';
import { staleAssertionsOf } from '../../analysis/sdk/stale-assertions.js';
import { staleMocksOf } from '../../analysis/sdk/stale-mocks.js';
import type { Node } from '../../analysis/syntax/nodes.js';
import type { Report } from '../rule.js';

export function leftoversIn(pkg: Package): { node?: Node; message: string }[] {
  const { files, manifest } = pkg;
  const rewritten = [...bundlerSettingsOf(pkg).lists.values()].flat();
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
    ...settings.map((node) => ({ node, message: `This setting ${stale}` })),
    ...scripts.map(([name]) => ({ message: `The script \`${name}\` ${stale}` })),
  ];
}

/** These hold nothing up, since tests are easier to mend for code that has moved. */
export function reportStaleTests(pkg: Package): Report[] {
  const assertions = staleAssertionsOf(pkg).map((node) => ({
    node,
    message: "This test expects SDK 1's name in the project's files, and the move to SDK 2 takes it out.",
    remedy:
      'Expect @modelcontextprotocol/server or @modelcontextprotocol/client. Check its other assertions on source text too.',
    blocks: [],
  }));
  return [...reportStaleMocks(pkg), ...assertions];
}

function reportStaleMocks(pkg: Package): Report[] {
  const user = pkg.files.find(({ isTest, text }) => !isTest && importsSdk(text) && !isRuntimeCopy(text));
  const places = user ? staleMocksOf(pkg) : [];
  if (!user || places.length === 0) return [];
  return [
    {
      node: user.ast,
      message: `Tests get a mock of SDK 1 through ${places.join(', ')}, and would get the real SDK 2.`,
      remedy:
        'Mock @modelcontextprotocol/server or @modelcontextprotocol/client in the same way, or delete the old mocks.',
      blocks: [],
    },
  ];
}
