// Low-level handlers are registered by the name of their method, where SDK 1 took its schema.
import { methodOfSchema } from '../../analysis/protocol.js';
import { quoted } from '../edit/style.js';
import type { Migration } from '../migration.js';

export function nameHandlerMethods({ facts, edit }: Migration): void {
  for (const { site } of facts.sdkCalls(/^(Server|Client)\(\)\.set(Request|Notification)Handler$/)) {
    const [schema] = site.arguments;
    const [method] = schema ? facts.sdkValuesOf(schema).flatMap(({ path }) => methodOfSchema(path) ?? []) : [];
    if (method) edit.replace(schema!, quoted(site.file, method));
  }
}
