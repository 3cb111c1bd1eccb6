// Asks and session use that go through a framework's own API, where no rewrite can reach them.
import type { Facts } from '../../analysis/flow/facts.js';
import {
  frameworkAsksOf,
  frameworkSessionUsesOf,
  type FrameworkUse,
  isUsedOnSdk1,
  ownedEntriesOf,
} from '../../analysis/sdk/frameworks/uses.js';
import type { Entry } from '../entries.js';
import type { Report } from '../rule.js';
import { code } from '../trail.js';

export function frameworkAskReports(facts: Facts): Report<never>[] {
  return frameworkAsksOf(facts).map((ask) => ({
    node: ask.node,
    message: `MCP9005: ${code(ask.node)} sends the client a request for ${ask.kind}, in a way that 2026-07-28 has removed.`,
    remedy: askRemedy(facts, ask),
    blocks: entriesBehind(facts, ask),
  }));
}

function askRemedy(facts: Facts, ask: FrameworkUse): string {
  const { name, onSdk2 } = ask.framework;
  const rounds = "return SDK 2's `inputRequired(…)` here, and read the answer when the handler runs again";
  if (!onSdk2) return `\`${name}\` has no input rounds. Take this as an argument of the tool, or move it to the SDK.`;
  return isUsedOnSdk1(facts, ask) ? `On \`${name}\` ${onSdk2[0]}, ${rounds}.` : `Instead, ${rounds}.`;
}

export function frameworkSessionReports(facts: Facts): Report[] {
  return frameworkSessionUsesOf(facts).map((use) => ({
    node: use.node,
    message: `${code(use.node)} relies on a session of \`${use.framework.name}\`, and a 2026-07-28 client has none.`,
    remedy: 'Key what you keep by the authenticated user, or by a handle that one tool returns and the others take.',
    blocks: entriesBehind(facts, use),
  }));
}

function entriesBehind(facts: Facts, { node, framework }: FrameworkUse): Entry[] {
  const home = facts.project.packageOf(node.file);
  return ownedEntriesOf(facts).filter(
    (entry) => entry.framework === framework.name && facts.project.packageOf(entry.site.file) === home,
  );
}
