import type { AuditEntry, Task } from '../audit-types.js';
import { ENTRY_KINDS, ERA_ROWS, REPLICA_VERDICTS, statusOf, taskText } from '../wording.js';
import type { AnchorOf } from './findings.js';
import { type Markup, markup, placeLabel, sentence } from './markup.js';

export function entriesSection(entries: AuditEntry[], anchorOf: AnchorOf): Markup {
  return markup`<section id="entries"><h2>Entry points</h2>${entries.map((entry) => card(entry, anchorOf))}</section>`;
}

function card(entry: AuditEntry, anchorOf: AnchorOf): Markup {
  const { kind, today, after, blocked, replicas, work } = entry;
  const cell = (isServed: boolean): Markup =>
    isServed ? markup`<td class="yes">✓ yes</td>` : markup`<td class="no">✕ no</td>`;
  const rows = ERA_ROWS.map(
    ([era, label]) => markup`<tr><th scope="row">${label}</th>${cell(today[era])}${cell(after[era])}</tr>`,
  );
  const item = (task: Task): Markup => {
    const label = task.place && placeLabel(task.place);
    const anchor = task.place && anchorOf(task.rule, task.place);
    return markup`<li>${sentence(taskText(task))} ${anchor ? markup`<a href="#${anchor}">${label}</a>` : label}</li>`;
  };
  return markup`<article class="card entry">
<header><h3>${ENTRY_KINDS[kind]} ${placeLabel(entry)}</h3>
<span class="tag ${blocked ? 'error' : after.modern && 'automatic'}">${statusOf(entry)}</span></header>
<div class="columns"><div>
<table><thead><tr><td></td><th scope="col">Today</th><th scope="col">After migrating</th></tr></thead>
<tbody>${rows}</tbody></table>
<p><strong>Replicas:</strong> ${REPLICA_VERDICTS[replicas.verdict]}</p>
${replicas.reasons.length > 0 && markup`<ul class="quiet">${replicas.reasons.map(item)}</ul>`}
</div><div>
<h4>Remaining work</h4>
${work.length ? markup`<ol>${work.map(item)}</ol>` : markup`<p class="quiet">None.</p>`}
</div></div></article>`;
}
