import { usedAssumptionsOf } from '../analysis/effects/assumed.js';
import { assumptionsIn } from '../analysis/project/assumptions.js';
import { declaresSdk } from '../analysis/project/manifest.js';
import { realPath, relativeName } from '../analysis/project/paths.js';
import { importsSdk } from '../analysis/project/read-source.js';
import type { Server } from '../analysis/server/servers.js';
import { entriesServing, type Entry } from '../rules/entries.js';
import type { Review } from '../rules/review.js';
import type { Finding } from '../rules/rule.js';
import { auditEntry } from './audit-entry.js';
import type { Audit, AuditAssumption, AuditFinding, Unreadable } from './audit-types.js';
import { migrateCommand } from './command.js';
import { isSuppressed } from './disable-comments.js';
import { type Locate, locator } from './places.js';
import type { KeepsSessions } from './replicas.js';
import { placeText } from './wording.js';
import manifest from '../package.json' with { type: 'json' };

/** What `check` has to say about the PATHs that the review's project was opened with. */
export function auditOf(review: Review, workingFolder: string, keepsSessions: KeepsSessions): Audit {
  const { project } = review.facts;
  const cwd = realPath(workingFolder);
  const locate = locator(cwd);
  const inside = review.findings.filter(({ node }) => project.isTargeted(node.file.path));
  const describe = (finding: Finding): AuditFinding => auditFinding(review, finding, locate);
  const findings = inside.filter((finding) => !isSuppressed(finding)).map(describe);
  const suppressed = inside.filter(isSuppressed).map(describe);
  const count = (test: (finding: AuditFinding) => boolean): number => findings.filter(test).length;
  const command = migrateCommand(project.targets, review.options, cwd);
  return {
    version: 1,
    tool: { name: manifest.name, version: manifest.version },
    command,
    summary: {
      findings: findings.length,
      errors: count(({ severity }) => severity === 'error'),
      warnings: count(({ severity }) => severity === 'warning'),
      automatic: count(({ fix }) => fix === 'automatic'),
      manual: count(({ fix }) => fix === 'manual'),
      suppressed: suppressed.length,
      files: project.files.filter(({ path }) => project.isTargeted(path)).length,
    },
    entries: review.entries
      .filter(({ site }) => project.isTargeted(site.file.path))
      .map((entry) => auditEntry(review, entry, locate, command, keepsSessions)),
    findings,
    suppressed,
    assumptions: assumptionsOf(review, locate),
    unreadable: unreadableFiles(review, locate),
    skipped: project.skipped.output.filter((dir) => project.isTargeted(dir)).map((dir) => relativeName(cwd, dir)),
  };
}

function auditFinding(review: Review, finding: Finding, locate: Locate): AuditFinding {
  const { rule, node, span = node, message, remedy, trail = [], assumption } = finding;
  const end = node.file.positionOf(span.end);
  const mayBlock = finding.blocks?.length || finding.pinsPackage;
  const blocked = mayBlock ? review.entries.filter((entry) => review.blockersOf(entry).includes(finding)) : [];
  return {
    rule: rule.id,
    severity: rule.level === 'error' ? 'error' : 'warning',
    ...locate(node.file, span.start),
    endLine: end.line,
    endColumn: end.column,
    message,
    fix: remedy ? 'manual' : 'automatic',
    remedy,
    waits: waitsForPerson(review, finding),
    blocks: blocked.map(({ site }) => placeText(locate(site.file, site.start))),
    trail: trail.map((step) => ({ ...locate(step.node.file, step.node.start), label: step.label })),
    assumption: assumption?.kind,
    assumeAbove: assumption && locate(assumption.above.file, assumption.above.start),
  };
}

function assumptionsOf({ facts }: Review, locate: Locate): AuditAssumption[] {
  const files = facts.project.files.filter(({ path }) => facts.project.isTargeted(path));
  return files.flatMap(assumptionsIn).map((assumption) => {
    const { file, comment, kind, reason } = assumption;
    return { ...locate(file, comment.start), kind, reason, needed: usedAssumptionsOf(facts).has(assumption) };
  });
}

/** Whether the migration will fix the finding, but only once what blocks it is gone. */
export function waitsForPerson(review: Review, { node, subject, remedy }: Finding): boolean {
  if (remedy) return false;
  const entries = entriesConcerned(review, subject);
  const staysLegacy = (entry: Entry): boolean => review.erasAfter(entry) === 'legacy';
  return review.isPinned(node.file) || (entries.length > 0 && entries.every(staysLegacy));
}

/** A subject may be an entry itself, or something behind servers, such as an ask. */
function entriesConcerned({ facts, entries }: Review, subject: unknown): Entry[] {
  const own = entries.filter((entry) => entry === subject);
  const { servers = [] } = (subject ?? {}) as { servers?: Server[] };
  return own.length ? own : entriesServing(facts, servers);
}

/** Only files that may have to do with MCP are parsed, and only in a project that uses it does a failure matter. */
function unreadableFiles({ facts }: Review, locate: Locate): Unreadable[] {
  const { project } = facts;
  const usesSdk =
    project.packages.some((pkg) => declaresSdk(pkg.manifest)) || facts.files.some(({ text }) => importsSdk(text));
  return facts.files.flatMap((file) => {
    if (!usesSdk || !file.problem || !project.isTargeted(file.path)) return [];
    return { ...locate(file, file.problem.offset), message: file.problem.message };
  });
}
