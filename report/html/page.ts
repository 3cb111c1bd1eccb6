import { createHash } from 'node:crypto';
import { counted } from '../../rules/counted.js';
import type { Audit } from '../audit-types.js';
import type { Surroundings } from '../formats.js';
import { assumptionText, nextStepOf, tallyOf, verdictOf } from '../wording.js';
import { diffView, isNewFile, lineReader } from './code.js';
import { entriesSection } from './entries.js';
import { anchorsFor, findingsSection } from './findings.js';
import { Markup, markup, placeLabel, sentence } from './markup.js';
import { SCRIPT } from './script.js';
import { STYLE } from './style.js';

export async function formatHtml(audit: Audit, surroundings: Surroundings): Promise<string> {
  const { entries, findings, assumptions, unreadable, tool } = audit;
  const diffs = await surroundings.diff();
  const link = (id: string, label: string, count: number): Markup | false =>
    count > 0 && markup`<a href="#${id}">${label} <span>${count}</span></a>`;
  const policy = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}`;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>MCP 2026-07-28 audit</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<main>
${verdict(audit)}
<nav>${link('entries', 'Entry points', entries.length)}${link('findings', 'Findings', findings.length)}${link('diff', 'Proposed diff', diffs.length)}</nav>
${unreadable.length > 0 && unreadableSection(audit)}
${entries.length > 0 && entriesSection(entries, anchorsFor(findings))}
${findings.length > 0 && findingsSection(findings, lineReader(surroundings.sourceOf))}
${assumptions.length > 0 && assumptionsSection(audit)}
${diffs.length > 0 && diffSection(diffs, audit.command)}
<footer>Made by ${tool.name} ${tool.version}. Modern clients speak revision 2026-07-28, and legacy clients an earlier one.</footer>
</main>
<script>${new Markup(SCRIPT)}</script>
</body>
</html>
`.html;
}

function verdict(audit: Audit): Markup {
  const { findings, automatic } = audit.summary;
  const share = markup`<svg class="share" viewBox="0 0 ${findings} 1" preserveAspectRatio="none" aria-hidden="true">
<rect class="manual" width="${findings}" height="1"/><rect class="automatic" width="${automatic}" height="1"/></svg>`;
  return markup`<header class="verdict"><p class="eyebrow">MCP 2026-07-28 audit</p>
<h1>${verdictOf(audit)}</h1>
${findings > 0 && share}
<p class="quiet">${tallyOf(audit)} ${sentence(nextStepOf(audit) ?? '')}</p></header>`;
}

function unreadableSection({ unreadable }: Audit): Markup {
  const items = unreadable.map((file) => markup`<li>${placeLabel(file)} ${sentence(file.message)}</li>`);
  return markup`<section><h2>Not checked</h2><div class="card"><ul>${items}</ul></div></section>`;
}

function assumptionsSection({ assumptions }: Audit): Markup {
  const items = assumptions.map((each) => markup`<li>${placeLabel(each)} ${sentence(assumptionText(each))}</li>`);
  return markup`<section><h2>Assumptions</h2><div class="card"><ul>${items}</ul></div></section>`;
}

function diffSection(diffs: string[], command: string): Markup {
  return markup`<section id="diff"><h2>Proposed diff</h2>
<p class="quiet"><code>${command}</code> would change ${counted(diffs.length, 'file')}.</p>
${diffs.toSorted((a, b) => Number(isNewFile(a)) - Number(isNewFile(b))).map(diffView)}</section>`;
}

function hashOf(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
