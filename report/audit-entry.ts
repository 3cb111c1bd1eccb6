import type { Entry } from '../rules/entries.js';
import type { Review } from '../rules/review.js';
import type { Finding } from '../rules/rule.js';
import type { AuditEntry, Eras, Task } from './audit-types.js';
import { isSuppressed } from './disable-comments.js';
import type { Locate } from './places.js';
import { type KeepsSessions, replicasOf } from './replicas.js';
import { placeText } from './wording.js';

export function auditEntry(
  review: Review,
  entry: Entry,
  locate: Locate,
  command: string,
  keepsSessions: KeepsSessions,
): AuditEntry {
  const place = locate(entry.site.file, entry.site.start);
  return {
    id: placeText(place),
    kind: entry.kind,
    ...place,
    today: erasOf(entry.serves),
    after: erasOf(review.erasAfter(entry)),
    blocked: entry.kind !== 'sse' && review.blockersOf(entry).length > 0,
    replicas: replicasOf(review, entry, locate, keepsSessions),
    work: workFor(review, entry, locate, command),
  };
}

function erasOf(serves: Entry['serves']): Eras {
  return { legacy: serves !== 'modern', modern: serves !== 'legacy' };
}

function workFor(review: Review, entry: Entry, locate: Locate, command: string): Task[] {
  if (entry.kind === 'sse') {
    return [{ text: 'HTTP+SSE has no modern form. Keep it for its clients, and serve new ones on Streamable HTTP.' }];
  }
  const task = (finding: Finding): Task => ({
    text: `${finding.message} ${finding.remedy ?? ''}`.trimEnd(),
    place: locate(finding.node.file, (finding.span ?? finding.node).start),
    rule: finding.rule.id,
    suppressed: isSuppressed(finding),
  });
  // What keeps the package on SDK 1 holds up everything else.
  const blockers = review.blockersOf(entry).sort((a, b) => Number(!a.pinsPackage) - Number(!b.pinsPackage));
  if (entry.serves !== 'legacy') return blockers.map(task);
  return [
    ...blockers.map(task),
    { text: 'Save how the server behaves today, with `npx mcp-migrate record`.' },
    { text: `Run \`${command}\`, and install the dependencies that it changes.` },
    { text: 'Compare both eras with what you saved, with `npx mcp-migrate verify`.' },
  ];
}
