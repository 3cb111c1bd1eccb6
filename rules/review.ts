import { type Entry, entriesOf } from './entries.js';
import { bySourceOrder, type Facts } from '../analysis/flow/facts.js';
import type { Package } from '../analysis/project/project.js';
import type { SourceFile } from '../analysis/syntax/source-file.js';
import { withTidyBlockers } from './blocker-notes.js';
import { withFrameworkPins } from './frameworks/entries.js';
import { rules } from './index.js';
import { DEFAULT_OPTIONS, type Finding, type Options, type Rule } from './rule.js';
import { findingsForSdkOnly } from './sdk-only.js';

/** Every rule's findings on a project, and what they mean for each entry point and package. */
export class Review {
  readonly findings: Finding[];
  readonly entries: Entry[];
  /** What keeps an entry point, a client or a package from moving, and so makes the exit code 1. */
  readonly blockers: Finding[];
  private readonly pinned: Set<Package>;

  constructor(
    readonly facts: Facts,
    readonly options: Options = DEFAULT_OPTIONS,
  ) {
    this.entries = entriesOf(facts);
    const found: Finding[] = [];
    for (const rule of rules) for (const report of rule.check(facts, options, found)) found.push({ ...report, rule });
    const all = withTidyBlockers(facts, found);
    const applying = options.sdkOnly ? findingsForSdkOnly(facts, all) : all;
    this.findings = withFrameworkPins(facts, options, applying).sort((a, b) => bySourceOrder(a.node, b.node));
    this.blockers = this.findings.filter(({ blocks, pinsPackage }) => blocks !== undefined || pinsPackage);
    this.pinned = new Set(
      this.findings.filter((each) => each.pinsPackage).map(({ node }) => this.packageOf(node.file)),
    );
  }

  findingsOf<Subject>(rule: Rule<Subject>): Finding<Subject>[] {
    return this.findings.filter((finding): finding is Finding<Subject> => finding.rule === rule);
  }

  /** Whether the file's package has to stay whole on SDK 1. */
  isPinned(file: SourceFile): boolean {
    return this.pinned.has(this.packageOf(file));
  }

  blockersOf(entry: Entry): Finding[] {
    const home = this.packageOf(entry.site.file);
    return this.blockers.filter(({ blocks, pinsPackage, node }) => {
      return blocks?.includes(entry) || (pinsPackage && this.packageOf(node.file) === home);
    });
  }

  /** The eras that the entry serves once migrated. */
  erasAfter(entry: Entry): Entry['serves'] {
    if (this.options.sdkOnly || entry.kind === 'sse' || this.blockersOf(entry).length) return entry.serves;
    return this.options.legacy === 'reject' || entry.serves === 'modern' ? 'modern' : 'both';
  }

  /** Whether the migration changes the eras that the entry serves. */
  moves(entry: Entry): boolean {
    return this.erasAfter(entry) !== entry.serves;
  }

  private packageOf(file: SourceFile): Package {
    return this.facts.project.packageOf(file);
  }
}
