import { Facts } from '../../analysis/flow/facts.js';
import type { Project } from '../../analysis/project/project.js';
import { specifiersIn } from '../../analysis/project/read-source.js';
import { mentionsMcp, usesMcp } from '../../analysis/flow/relevance.js';
import type { SourceFile } from '../../analysis/syntax/source-file.js';
import { Review } from '../../rules/review.js';
import type { Options } from '../../rules/rule.js';

/** The reviews of a project as it once stood, and which later changes leave them true. */
export class Analysis {
  readonly hasMcp: boolean;
  private facts: Facts | undefined;
  private readonly reviews = new Map<string, Review>();

  constructor(private readonly project: Project) {
    this.hasMcp = usesMcp(project);
  }

  review(options: Options): Review | undefined {
    if (!this.hasMcp) return undefined;
    const key = JSON.stringify(options);
    if (!this.reviews.has(key)) this.reviews.set(key, new Review((this.facts ??= new Facts(this.project)), options));
    return this.reviews.get(key);
  }

  holdsFor(later: Project): boolean {
    const { files } = this.project;
    const isSame = ({ path, text }: SourceFile, index: number): boolean =>
      path === files[index]!.path && text === files[index]!.text;
    return (
      files.length === later.files.length &&
      later.files.every((file, index) => isSame(file, index) || this.ignores(file))
    );
  }

  /** Whether this new version of a file stands apart from MCP, as the old one did. */
  ignores(edited: SourceFile): boolean {
    const old = this.project.fileAt(edited.path);
    if (!old || mentionsMcp(edited) || String(specifiersIn(old)) !== String(specifiersIn(edited))) {
      return false;
    }
    return !this.hasMcp || (this.facts !== undefined && !this.facts.flowOf(old).files.has(old));
  }
}
