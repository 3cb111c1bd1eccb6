import { dirname, join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { Layout } from '../../analysis/project/layout.js';
import { cached, readIfPresent, SOURCE_EXTENSION } from '../../analysis/project/paths.js';
import { projectRoot } from '../../analysis/project/project.js';
import { UserError } from '../../analysis/project/user-error.js';
import { dataFolder, withLock, writeOutput } from '../../codemods/disk/index.js';
import { installCommand } from '../../codemods/manifest/index.js';
import { migrate, migrateLocked } from '../../codemods/migrate.js';
import type { Plan } from '../../codemods/plan.js';
import { printable } from '../../report/wording.js';
import type { Options } from '../../rules/rule.js';
import { type Outcome, type Outcomes, outcomesOf } from './outcomes.js';

export const IS_WORKER = /[\\/]jscodeshift[\\/].*Worker\.js$/.test(process.argv[1] ?? '');
const PROGRESS_FILE = 'jscodeshift.json';

/** What the workers of one run have done so far. */
interface Progress {
  /** The id of the process that started them. */
  runner: number;
  writtenAt: number;
  manifests: string[];
  outcomes: Outcomes;
}

/** One process's part in a run of `all`. It is not told the PATHs, so it migrates the package of each file. */
export class Run {
  private readonly layout = new Layout();
  private outcomes: Outcomes = {};
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly options: Options,
    readonly isDry: boolean,
  ) {}

  /** There is none for a file that is not the package's source, such as build output. */
  async outcomeOf(path: string): Promise<Outcome | undefined> {
    const home = this.layout.nearestPackage(dirname(path));
    if (!home) throw new UserError('There is no package.json in or above its folder.');
    await this.migrated(home.manifestPath);
    return this.outcomes[path];
  }

  /** One package at a time, and each once. */
  private readonly migrated = cached((manifest: string): Promise<void> => {
    const done = this.queue.then(() => this.migratePackage(manifest));
    this.queue = done.catch(() => undefined);
    return done;
  });

  private async migratePackage(manifest: string): Promise<void> {
    if (this.isDry) {
      this.outcomes = outcomesOf(await migrate([manifest], { ...this.options, dryRun: true }), this.outcomes, true);
      return;
    }
    const root = projectRoot([manifest]);
    await withLock(root, async () => {
      const progress = readProgress(root);
      this.outcomes = { ...this.outcomes, ...progress?.outcomes };
      if (progress?.manifests.includes(manifest)) return;
      const plan = await migrateLocked([manifest], this.options);
      announce(plan);
      this.outcomes = outcomesOf(plan, this.outcomes, false);
      if (IS_WORKER) share(root, [...(progress?.manifests ?? []), manifest], this.outcomes);
    });
  }
}

/** Says what concerns no one file. */
function announce({ review, changes, notes }: Plan): void {
  for (const { node, message } of notes) if (!node) console.error(printable(message));
  if (changes.some(({ path }) => !SOURCE_EXTENSION.test(path))) {
    console.error(`Dependencies have changed. Next: ${installCommand(review.facts.project)}`);
  }
}

/** What an earlier run left is of no use, and process ids come again. */
function readProgress(root: string): Progress | undefined {
  const text = IS_WORKER ? readIfPresent(join(dataFolder(root), PROGRESS_FILE)) : undefined;
  const progress: Progress | undefined = text === undefined ? undefined : JSON.parse(text);
  return progress?.runner === process.ppid && progress.writtenAt > performance.timeOrigin ? progress : undefined;
}

/** No worker can tell that it is the last, so the file stays for as long as the undo data. */
function share(root: string, manifests: string[], outcomes: Outcomes): void {
  const progress: Progress = { runner: process.ppid, writtenAt: Date.now(), manifests, outcomes };
  writeOutput(join(dataFolder(root), PROGRESS_FILE), JSON.stringify(progress));
}
