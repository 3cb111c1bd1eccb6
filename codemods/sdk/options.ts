// Early releases of SDK 1 let any field through, and their examples put capabilities where they had no effect.
import { isOnSdk1 } from '../../analysis/sdk/sides.js';
import type { Node, NodeOf } from '../../analysis/syntax/nodes.js';
import { keyOf, propertyOf } from '../../analysis/syntax/tree.js';
import type { Editor } from '../edit/editor.js';
import type { Migration } from '../migration.js';

export function dropIgnoredOptions({ facts, edit }: Migration): void {
  for (const { site, callee } of facts.sdkCalls(/^(McpServer|Server|Client)$/)) {
    if (!site.file.isTypeScript || !isOnSdk1(facts, site.file)) continue;
    const [info, options] = site.arguments;
    dropFields(edit, info, /^(capabilities|instructions)$/);
    if (callee.path !== 'Client' || options?.type !== 'ObjectExpression') continue;
    dropFields(edit, propertyOf(options, 'capabilities')?.value, /^(tools|prompts|resources|logging)$/);
  }
}

function dropFields(edit: Editor, object: Node | undefined, names: RegExp): void {
  if (object?.type !== 'ObjectExpression') return;
  const dropped = object.properties.filter((each) => each.type === 'Property' && names.test(keyOf(each) ?? ''));
  dropProperties(edit, object, dropped);
}

export function dropProperties(edit: Editor, object: NodeOf<'ObjectExpression'>, dropped: Node[]): void {
  const { file, properties } = object;
  const goes = properties.map((each) => dropped.includes(each));
  const lastKept = goes.lastIndexOf(false);
  if (!goes.includes(true)) return;
  if (lastKept < 0) return edit.replace(object, '{}');
  properties.slice(0, lastKept).forEach(({ start }, index) => {
    if (goes[index]) edit.replace({ file, start, end: properties[index + 1]!.start });
  });
  if (goes.at(-1)) edit.replace({ file, start: properties[lastKept]!.end, end: properties.at(-1)!.end });
}
