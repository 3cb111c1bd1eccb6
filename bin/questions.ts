// Puts to the maintainer what the analysis could not show.
import picocolors from 'picocolors';
import { relativeName } from '../analysis/project/paths.js';
import type { Node } from '../analysis/syntax/nodes.js';
import { textOf } from '../analysis/syntax/tree.js';
import type { GivenAssumption } from '../codemods/assumption-comments.js';
import type { Answers } from '../codemods/migrate.js';
import { printable, withoutControls } from '../report/wording.js';
import { ASSUMPTION_WORDING } from '../rules/assumption-kinds.js';
import { type OpenQuestion, openQuestionsOf } from '../rules/open-questions.js';
import type { Review } from '../rules/review.js';
import { askForText, confirm, explain } from './prompts.js';

const { cyan, dim } = picocolors;
const SHOWN_LINES = 6;
const SHOWN_COLUMNS = 160;

/** One run's questions. An answer may bring up more, and none is asked twice. */
export class Interview {
  private readonly asked = new Set<string>();

  /** @param beforeAsking clears the terminal's line */
  constructor(private readonly beforeAsking: () => void) {}

  /** Undefined where there is nothing new to act on. */
  async consult(review: Review): Promise<Answers | undefined> {
    const held = review.blockers.filter(({ needsSingleProcess }) => needsSingleProcess);
    if (held.length && this.isNew('single process')) {
      await explain(placeOf(held[0]!.node), [printable(held[0]!.message)]);
      const question = 'Does one process serve all HTTP requests, with no replicas and no serverless functions?';
      if (await confirm(question, false)) return { singleProcess: true, assumptions: [] };
    }

    const open = openQuestionsOf(review).filter((each) => this.isNew(identityOf(each)));
    const assumptions: GivenAssumption[] = [];
    for (const [index, question] of open.entries()) {
      const { kind, above } = question;
      await explain(`${placeOf(above)} (${index + 1} of ${open.length})`, describe(question));
      if (!(await confirm(ASSUMPTION_WORDING[kind].question, false))) continue;
      const reason = await askForText('Why? This goes into a comment above the code.', 'A reviewer needs a reason.');
      assumptions.push({ kind, above, reason });
    }
    return assumptions.length ? { singleProcess: review.options.singleProcess, assumptions } : undefined;
  }

  private isNew(identity: string): boolean {
    if (this.asked.has(identity)) return false;
    this.asked.add(identity);
    this.beforeAsking();
    return true;
  }
}

/** A node keeps its place in the tree when comments are added. */
function identityOf({ kind, above }: OpenQuestion): string {
  return `${kind} ${above.file.path} ${above.serial}`;
}

function placeOf({ file, start }: Node): string {
  return printable(`${relativeName(process.cwd(), file.path)}:${file.positionOf(start).line}`);
}

function describe({ above, finding: { message, trail = [] } }: OpenQuestion): string[] {
  const steps = trail.map(({ node, label }, index) =>
    dim(`${index ? '→' : ' '} ${printable(label)}  ${placeOf(node)}`),
  );
  return [...codeOf(above).map((line) => cyan(line)), '', printable(message), ...steps];
}

function codeOf(node: Node): string[] {
  const margin = new RegExp(`^[ \\t]{0,${node.file.positionOf(node.start).column - 1}}`);
  const lines = textOf(node).split(/\r?\n/);
  const shown = lines
    .slice(0, SHOWN_LINES)
    .map((line) => withoutControls(line.replace(margin, '').slice(0, SHOWN_COLUMNS)));
  return lines.length > SHOWN_LINES ? [...shown, '…'] : shown;
}
