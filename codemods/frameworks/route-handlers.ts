// Moves a route from mcp-handler 1, or from its old name, to mcp-handler 2.
import { ROUTE_HANDLER } from '../../analysis/catalog/hosts.js';
import {
  configOf,
  endpointOf,
  isOnlyRoutedToEndpoint,
  routeHandlersOf,
} from '../../analysis/sdk/frameworks/route-handlers.js';
import type { Invocation } from '../../analysis/syntax/nodes.js';
import { keyOf, textOf } from '../../analysis/syntax/tree.js';
import type { Editor, Part } from '../edit/editor.js';
import { quoted } from '../edit/style.js';
import type { Codemod } from '../migration.js';

export const moveRouteHandlers: Codemod = ({ facts, review, edit, imports }) => {
  for (const { site, serves } of routeHandlersOf(facts)) {
    if (serves !== 'legacy' || review.isPinned(site.file)) continue;
    mergeConfig(edit, site);
    if (isOnlyRoutedToEndpoint(facts, site)) continue;
    edit.wrap(site, `${imports.runtime(site, 'withPath')}(`, `, ${quoted(site.file, endpointOf(site)!)})`);
  }
};

function mergeConfig(edit: Editor, site: Invocation): void {
  const [, options, last] = site.arguments;
  if (!options || !last) return;
  const kept = configOf(site)!.properties.filter(
    (each) => each.type === 'Property' && ROUTE_HANDLER.keptConfig.test(keyOf(each)!),
  );
  edit.replace({ file: site.file, start: options.end, end: last.end });
  if (options.type === 'ObjectExpression') for (const property of kept) edit.addItem(options, property);
  else if (kept.length) {
    const spread: Part[][] = textOf(options) === 'undefined' ? [] : [['...', options]];
    const items = [...spread, ...kept.map((property) => [property])];
    edit.replace(options, '{ ', ...items.flatMap((item, index) => (index ? [', ', ...item] : item)), ' }');
  }
}
