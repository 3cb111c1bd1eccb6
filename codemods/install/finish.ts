// `--install`: writes the migration, installs its packages, and lets the compiler finish the job.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { dependencyNames } from '../../analysis/project/manifest.js';
import { isTypeScriptSource, readIfPresent } from '../../analysis/project/paths.js';
import type { Package } from '../../analysis/project/project.js';
import { isRuntimeCopy } from '../../analysis/project/runtime-copy.js';
import type { Review } from '../../rules/review.js';
import { applyChanges, asOneRun, type FileChange, originalTexts, removeIfEmpty } from '../disk/index.js';
import { shrinkwrapWarning } from '../manifest/install.js';
import type { Plan } from '../plan.js';
import { type Compiled, Compiler } from '../types/compiler.js';
import { type TypeCheck, typeChecksOf } from '../types/configs.js';
import { type Diagnostic, errorsOf, subtract, withoutImplicitAny } from '../types/diagnostics.js';
import {
  hasSdk1Installed,
  type InstallFailure,
  installPackages,
  type InstallSite,
  installSitesOf,
  isInstalledAt,
} from './packages.js';

export interface Installation {
  sites: InstallSite[];
  /** Nothing was installed before the run, so no package has had its install scripts run. */
  wasFresh: boolean;
  failure?: InstallFailure;
  /** Absent if the install failed, or the project has no TypeScript config. */
  types?: {
    /** Of the project's own TypeScript, where that did the checking. */
    version: string | undefined;
    repaired: number;
    /** Those that the migration brought, and that are still there. */
    errors: Diagnostic[];
    older: number;
    /** Changed files that no config covers. */
    unchecked: string[];
  };
}

/** How to read the project again, as it is on disk by then. */
export interface Steps {
  plan(): Promise<Plan>;
  review(): Review;
  onStage(stage: string): void;
}

/** One repair may uncover another error. */
const MOST_REPAIR_ROUNDS = 3;
/** A module, or a referenced project's output, is not there. What comes from it is `any`, and so fits any type. */
const UNRESOLVED = new Set([2307, 6305]);
const ERRORS_MAY_BE_OLDER =
  '`tsc` ran out of memory or time on the code from before the migration, so a type error that counts as new may be older.';

/** Call it inside `withLock`. The migration is written even if the install fails. */
export async function writeAndInstall(plan: Plan, steps: Steps): Promise<Plan> {
  const finisher = new Finisher(plan, steps);
  return asOneRun(plan.review.facts.project.root, () => finisher.run()).finally(() => finisher.compiler.close());
}

class Finisher {
  readonly compiler: Compiler;
  private readonly root: string;
  private readonly sites: InstallSite[];
  private readonly checks: TypeCheck[];
  /** What earlier runs found, for the files that they changed. */
  private readonly originals: Map<string, string | undefined>;
  private older: Diagnostic[] = [];
  private results: Compiled[] = [];

  constructor(
    private plan: Plan,
    private readonly steps: Steps,
  ) {
    const { project } = plan.review.facts;
    this.root = project.root;
    this.compiler = new Compiler(this.root);
    this.originals = originalTexts(this.root);
    this.sites = installSitesOf(project, packagesToCheck(plan));
    const packages = this.sites.flatMap((site) => site.packages);
    this.checks = typeChecksOf(project, packages);
  }

  async run(): Promise<Plan> {
    const bare = this.sites.filter((site) => !isInstalledAt(site));
    const wasFresh = bare.some(({ dir }) => !existsSync(join(dir, 'node_modules')));
    const { isFirstRun } = this;
    // The errors that the project had before can be told only with the packages that it had.
    const needsOldPackages = isFirstRun && this.checks.length > 0 && bare.length > 0;
    let failure = needsOldPackages ? await this.install(bare) : undefined;
    if (needsOldPackages) this.plan = await this.steps.plan();
    const before = isFirstRun && !failure ? await this.compile('Checking types as they are') : [];
    this.older = errorsOf(before.filter(({ gaveUp }) => !gaveUp));
    // An earlier run without an install has left SDK 1 in place, and the originals still compile as they did.
    const hasOldPackages = !isFirstRun && this.originals.size > 0 && this.sites.some(hasSdk1Installed);
    if (hasOldPackages) this.older = await this.originalErrors();

    applyChanges(this.root, this.plan.changes);
    failure ??= await this.install(this.sites);
    const types =
      failure || this.checks.length === 0 ? undefined : await this.finishTypes(isFirstRun || hasOldPackages);
    const isUpToDate = !failure && this.sites.every(({ manager }) => manager === 'npm');
    const warning = isUpToDate ? undefined : shrinkwrapWarning(this.plan.changes);
    const mayBeOlder = types?.errors.some(({ line }) => line) && before.some(({ gaveUp }) => gaveUp);
    const warnings = [...(warning ? [warning] : []), ...(mayBeOlder ? [ERRORS_MAY_BE_OLDER] : [])];
    const notes = [...warnings.map((message) => ({ message })), ...this.plan.notes];
    return { ...this.plan, notes, installation: { sites: this.sites, wasFresh, failure, types } };
  }

  /** Whether the disk holds the code from before the migration. An earlier run may have written only assumptions. */
  private get isFirstRun(): boolean {
    const isManifest = (path: string): boolean => basename(path) === 'package.json';
    const paths = this.plan.changes.map(({ path }) => path);
    if (this.originals.size === 0) return paths.length > 0;
    return paths.some(isManifest) && ![...this.originals.keys()].some(isManifest);
  }

  private async install(sites: InstallSite[]): Promise<InstallFailure | undefined> {
    for (const site of sites) {
      this.steps.onStage(`Running ${site.manager} install`);
      const failure = await installPackages(this.plan.review.facts.project, site);
      if (failure) return failure;
    }
    return undefined;
  }

  private async compile(stage: string): Promise<Compiled[]> {
    this.steps.onStage(stage);
    const results = [];
    for (const check of this.checks) results.push(await this.compiler.compile(check));
    return results;
  }

  private get newErrors(): Diagnostic[] {
    return subtract(errorsOf(this.results), this.older);
  }

  private async finishTypes(knowsOlder: boolean): Promise<Installation['types']> {
    this.results = await this.compile('Checking types');
    // What follows compiles in this process, which has no more memory than `tsc`, and no time limit.
    const isCheckable = !this.results.some(({ gaveUp }) => gaveUp);
    if (isCheckable && !knowsOlder && this.originals.size > 0 && this.newErrors.length > 0) {
      this.older = withoutImplicitAny(await this.originalErrors(), new Set(this.originals.keys()));
    }
    const broken = this.newErrors.length;
    for (let round = 0; isCheckable && round < MOST_REPAIR_ROUNDS && this.newErrors.length > 0; round++) {
      if (!(await this.repair())) break;
    }
    if (isCheckable) await this.tighten();

    const errors = this.newErrors;
    const changed = this.plan.changes.filter(
      ({ path, after }) => isTypeScriptSource(path) && after && !isRuntimeCopy(after),
    );
    const isCovered = (path: string): boolean => this.results.some(({ files }) => files.has(path));
    return {
      version: this.results.find(({ version }) => version)?.version,
      repaired: Math.max(broken - errors.length, 0),
      errors,
      older: errorsOf(this.results).length - errors.length,
      unchecked: isCheckable ? changed.map(({ path }) => path).filter((path) => !isCovered(path)) : [],
    };
  }

  /** After an earlier run the originals are only in the undo data. */
  private async originalErrors(): Promise<Diagnostic[]> {
    const { compileInMemory } = await import('../types/in-memory.js');
    const texts = new Map([...this.plan.changes.map(({ path, before }) => [path, before] as const), ...this.originals]);
    const results = this.checks.map((check) => compileInMemory(this.root, check, texts));
    return errorsOf(results);
  }

  private async repair(): Promise<boolean> {
    this.steps.onStage('Repairing types');
    const { planRepairs } = await import('../types/retype.js');
    const errors = this.newErrors;
    const changes = await planRepairs(this.steps.review(), this.results, errors);
    return this.keepIf(changes, (left) => left.length < errors.length);
  }

  private async tighten(): Promise<void> {
    const trusted = this.results.filter(({ errors }) => !errors.some(({ code }) => UNRESOLVED.has(code)));
    const files = trusted.flatMap((result) => [...result.files]);
    if (!files.some((path) => readIfPresent(path)?.includes('Loose'))) return;
    this.steps.onStage('Tightening types');
    const { planTightening } = await import('../types/retype.js');
    const errors = this.newErrors;
    await this.keepIf(await planTightening(this.steps.review(), trusted), (left) => left.length <= errors.length);
  }

  /** Our TypeScript proposed the changes, and the project's own has the last word. */
  private async keepIf(changes: FileChange[], isBetter: (errors: Diagnostic[]) => boolean): Promise<boolean> {
    if (changes.length === 0) return false;
    const earlier = this.results;
    applyChanges(this.root, changes);
    this.results = await this.compile('Checking types again');
    if (!isBetter(this.newErrors)) {
      const reversed = changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
      applyChanges(this.root, reversed);
      this.results = earlier;
      return false;
    }
    const emptied = changes.filter(({ after }) => after === undefined).map(({ path }) => dirname(path));
    for (const folder of emptied.sort().reverse()) removeIfEmpty(folder);
    this.plan = { ...this.plan, changes: inSequence(this.plan.changes, changes) };
    return true;
  }
}

/** Those that have moved, in this run or an earlier one, and any that get the SDK's objects from them. */
function packagesToCheck({ review, changes }: Plan): Package[] {
  const { project } = review.facts;
  const hasMoved = (pkg: Package): boolean =>
    changes.some(({ path }) => project.layout.nearestPackage(dirname(path))?.dir === pkg.dir) ||
    pkg.files.some((file) => file.text.includes('@modelcontextprotocol/') && !review.isPinned(file));
  const moved = project.packages.filter(hasMoved);
  const dependsOnMoved = ({ manifest }: Package): boolean =>
    moved.some(({ manifest: { name } }) => name && dependencyNames(manifest).includes(name));
  return project.packages.filter((pkg) => moved.includes(pkg) || dependsOnMoved(pkg));
}

function inSequence(first: FileChange[], second: FileChange[]): FileChange[] {
  const byPath = new Map(first.map((change) => [change.path, change]));
  for (const change of second) byPath.set(change.path, { ...(byPath.get(change.path) ?? change), after: change.after });
  return [...byPath.values()].filter(({ before, after }) => before !== after);
}
