import { groupBy } from '../../analysis/syntax/source-file.js';
import type { AuditFinding, Place } from '../audit-types.js';
import { fixLabelOf, placeText, toDoOf } from '../wording.js';
import { codeFrame, type LinesOf, visiblePart } from './code.js';
import { type Markup, markup, placeLabel, sentence } from './markup.js';

/** The id of the card of a rule's finding at a place, if the page has one. */
export type AnchorOf = (rule: string | undefined, place: Place) => string | undefined;

const ARROW = markup`<svg viewBox="0 0 24 34" aria-hidden="true"><path d="M6 0v20q0 6 6 6h10m-5-5 5 5-5 5"/></svg>`;

export function anchorsFor(findings: AuditFinding[]): AnchorOf {
  const ids = new Map(findings.map((each, index) => [`${each.rule} ${placeText(each)}`, idOf(index)]));
  return (rule, place) => ids.get(`${rule} ${placeText(place)}`);
}

export function findingsSection(findings: AuditFinding[], linesOf: LinesOf): Markup {
  return markup`<section id="findings"><h2>Findings</h2>
${filters(findings)}
${findings.map((finding, index) => card(finding, idOf(index), linesOf))}
<p id="no-match" class="card quiet" hidden>No finding matches these filters.</p>
</section>`;
}

function idOf(index: number): string {
  return `finding-${index + 1}`;
}

/** Hidden until the script has made it work. */
function filters(findings: AuditFinding[]): Markup {
  const select = (name: 'rule' | 'fix' | 'severity', label: string, names: Record<string, string> = {}): Markup => {
    const groups = groupBy(findings, (finding) => finding[name]).sort(([a], [b]) => a.localeCompare(b));
    const options = groups.map(
      ([value, { length }]) => markup`<option value="${value}">${names[value] ?? value} (${length})</option>`,
    );
    return markup`<select name="${name}" aria-label="${label}"><option value="">${label}: any</option>${options}</select>`;
  };
  return markup`<form id="filters" role="search" hidden>
<input name="search" type="search" placeholder="Search files and messages" aria-label="Search">
${select('rule', 'Rule')}
${select('fix', 'Fix', { manual: 'for a person' })}
${select('severity', 'Severity')}
<output name="count" aria-live="polite"></output>
</form>`;
}

function card(finding: AuditFinding, id: string, linesOf: LinesOf): Markup {
  const { rule, fix, severity, message, trail } = finding;
  const remedy = toDoOf(finding);
  return markup`<article id="${id}" class="card finding" data-rule="${rule}" data-fix="${fix}" data-severity="${severity}">
<header><h3>${placeLabel(finding)}</h3>
<p class="tags"><span class="tag">${rule}</span> <span class="tag ${severity}">${severity}</span>
<span class="tag ${fix}">${fixLabelOf(finding)}</span></p></header>
<p>${sentence(message)}</p>
${remedy !== undefined && markup`<p class="remedy"><strong>To do:</strong> ${sentence(remedy)}</p>`}
${codeFrame(finding, linesOf)}
${trail.length > 0 && drawing(finding, linesOf)}
</article>`;
}

/** The trail as a staircase of calls, which reads the same on a phone as on a wide screen. */
function drawing(finding: AuditFinding, linesOf: LinesOf): Markup {
  const { trail } = finding;
  // Steps after the finding's own are not calls, but explain it.
  const own = trail.findLastIndex((step) => placeText(step) === placeText(finding));
  const end = own > 0 ? own : trail.length - 1;
  const steps = trail.map((step, index) => {
    const { text } = visiblePart(linesOf(step.file)[step.line - 1] ?? '', step.column);
    const kind = index > end ? 'aside' : index === end && 'end';
    return markup`<li class="${kind}">${index > 0 && index <= end && ARROW}<div><p><strong>${sentence(step.label)}</strong> ${placeLabel(step)}</p>
<code>${text.trim()}</code></div></li>`;
  });
  return markup`<figure class="trail"><figcaption>How it is reached</figcaption><ol>${steps}</ol></figure>`;
}
