import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { foldersUp, isInside, withoutBom } from '../../analysis/project/paths.js';
import { openProject, type Project } from '../../analysis/project/project.js';
import { SourceFile } from '../../analysis/syntax/source-file.js';
import type { Review } from '../../rules/review.js';
import type { Options } from '../../rules/rule.js';
import { Analysis } from './analysis.js';
import { Stamps } from './stamps.js';

const SETTINGS_FILES = ['package.json', 'tsconfig.json', 'jsconfig.json', '.gitignore', 'pnpm-workspace.yaml'];
/** File times come from a coarser clock than `Date.now`. */
const CLOCK_SLACK_MS = 50;

/** A project that outlives one lint. It is what is on disk, but for the text of the file in hand. */
export class LiveProject {
  private readonly stamps = new Stamps();
  /** Files whose text and tree can be used again. */
  private readonly sources = new Map<string, SourceFile>();
  /** The files asked about since the disk was last looked at. One that comes again starts a new round of linting. */
  private readonly visited = new Set<string>();
  private unsaved: { path: string; text: string } | undefined;
  /** Undefined when it has to be read again. */
  private project: Project | undefined;
  private openedAt = 0;
  private analysis: Analysis | undefined;
  /** The latest that had no unsaved text. `eslint --fix` comes back to it after each file that it changes. */
  private savedAnalysis: Analysis | undefined;

  constructor(private readonly target: string) {}

  /** The review of the project with `text` as the content of `path`, if that file may have any part in it. */
  review(path: string, text: string, options: Options): Review | undefined {
    if (this.stamps.isDue || this.visited.has(path)) this.forgetChanged();
    this.visited.add(path);
    if (this.unsaved && this.unsaved.path !== path) this.setUnsaved(undefined);
    if (!this.sources.has(path)) this.admit(path, text);

    const { project, analysis } = this.current();
    const file = project.fileAt(path);
    if (!file) return undefined;
    if (withoutBom(file.text) !== text) {
      if (analysis.ignores(new SourceFile(path, file.name, text))) return undefined;
      this.setUnsaved({ path, text });
    }
    return this.current().analysis.review(options);
  }

  /** The folder of build output that holds the file, where the project has no MCP code of its own. */
  onlyCodeAround(path: string): string | undefined {
    const { project, analysis } = this.current();
    return analysis.hasMcp ? undefined : project.skipped.output.find((dir) => isInside(path, dir));
  }

  /** A file that the project lacks has never been saved, was saved just now, or is ignored. */
  private admit(path: string, text: string): void {
    if (!existsSync(path)) this.setUnsaved({ path, text });
    else if (statSync(path).ctimeMs + CLOCK_SLACK_MS >= this.openedAt) this.project = undefined;
  }

  private setUnsaved(unsaved: LiveProject['unsaved']): void {
    for (const each of [this.unsaved, unsaved]) if (each) this.sources.delete(each.path);
    this.unsaved = unsaved;
    this.project = undefined;
  }

  private forgetChanged(): void {
    this.visited.clear();
    for (const path of this.stamps.takeChanged()) {
      this.project = undefined;
      this.sources.delete(path);
      if (!SETTINGS_FILES.includes(basename(path))) continue;
      this.sources.clear();
      this.analysis = this.savedAnalysis = undefined;
    }
  }

  private current(): { project: Project; analysis: Analysis } {
    if (!this.project || !this.analysis) {
      const project = this.open();
      const earlier = [this.analysis, this.savedAnalysis].find((analysis) => analysis?.holdsFor(project));
      this.analysis = earlier ?? new Analysis(project);
      if (!this.unsaved) this.savedAnalysis = this.analysis;
      this.project = project;
    }
    return { project: this.project, analysis: this.analysis };
  }

  private open(): Project {
    const { unsaved, stamps } = this;
    const targets = [this.target, ...(unsaved && !existsSync(unsaved.path) ? [unsaved.path] : [])];
    const read = (path: string): SourceFile | string | undefined => {
      stamps.watch(path);
      return this.sources.get(path) ?? (path === unsaved?.path ? unsaved.text : undefined);
    };
    this.openedAt = Date.now();
    const project = openProject(targets, { read });
    this.sources.clear();
    for (const file of project.files) this.sources.set(file.path, file);
    for (const path of surroundingsOf(project)) stamps.watch(path);
    return project;
  }
}

/** The folders, whose stamps change when a file comes or goes, and the files that steer how the source is read. */
function surroundingsOf(project: Project): Set<string> {
  const homes = [project.root, ...project.packages.map(({ dir }) => dir)];
  const paths = new Set(homes.flatMap((dir) => [dir, ...SETTINGS_FILES.map((name) => join(dir, name))]));
  for (const file of project.files) {
    if (paths.has(dirname(file.path))) continue;
    for (const dir of foldersUp(dirname(file.path))) if (isInside(dir, project.root)) paths.add(dir);
  }
  return paths;
}
