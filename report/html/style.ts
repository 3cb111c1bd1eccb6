export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --sunken: #f3f5f8; --line: #d9dee5; --text: #1b222c; --quiet: #566170;
  --link: #1c56c4; --link-wash: #e8effd; --good: #156c3c; --good-wash: #e2f5e9;
  --bad: #b02626; --bad-wash: #fde9e8; --warn: #805400; --warn-wash: #fdf1d3; --warn-bar: #e9a820; --good-bar: #2c9e5d;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'Liberation Mono', monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1318; --card: #171c24; --sunken: #10151b; --line: #2d3643; --text: #e2e7ee; --quiet: #9aa6b6;
    --link: #88b1ff; --link-wash: #1a2944; --good: #72d79b; --good-wash: #14301f;
    --bad: #ff9a92; --bad-wash: #3c1b1c; --warn: #f2c564; --warn-wash: #382c10;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.55 system-ui, sans-serif; }
main { max-width: 68rem; margin: auto; padding: 3rem 1.5rem; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: clamp(1.5rem, 4vw, 2.2rem); line-height: 1.2; letter-spacing: -0.02em; }
h2 { margin: 2.5rem 0 0.75rem; font-size: 1.25rem; }
h3 { margin: 0; font-size: 1rem; }
p { margin: 0.6rem 0; }
ol, ul { margin: 0.4rem 0; padding-left: 1.4rem; }
li + li { margin-top: 0.35rem; }
a, a .place { color: var(--link); }
code, .place { font: 0.87em var(--mono); }
p > code, li > code { padding: 0.1em 0.3em; border: 1px solid var(--line); border-radius: 4px; background: var(--sunken); }
.quiet, .place, footer { color: var(--quiet); }
footer { margin-top: 3rem; font-size: 0.85rem; }
.eyebrow, h4, figcaption, thead th {
  margin: 0.4rem 0; color: var(--quiet); font-size: 0.75rem; font-weight: 600; letter-spacing: 0.05em; text-transform: uppercase;
}

.share { display: block; width: 100%; height: 10px; margin: 1.1rem 0 0.9rem; border-radius: 5px; }
.share .manual { fill: var(--warn-bar); }
.share .automatic { fill: var(--good-bar); }
nav { display: flex; flex-wrap: wrap; gap: 0.5rem; margin-top: 1.1rem; }
nav a { padding: 0.3rem 0.8rem; border: 1px solid var(--line); border-radius: 2rem; background: var(--card); text-decoration: none; }
nav span { color: var(--quiet); }

.card { margin: 0.75rem 0; padding: 1rem 1.2rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.card > header { display: flex; flex-wrap: wrap; gap: 0.4rem 1rem; align-items: baseline; justify-content: space-between; }
.tags { display: flex; flex-wrap: wrap; gap: 0.3rem; margin: 0; }
.tag { padding: 0.1rem 0.6rem; border-radius: 1rem; background: var(--sunken); color: var(--quiet); font-size: 0.8rem; font-weight: 500; }
.tag.error, td.no { background: var(--bad-wash); color: var(--bad); }
.tag.warning, .tag.manual { background: var(--warn-wash); color: var(--warn); }
.tag.automatic, td.yes { background: var(--good-wash); color: var(--good); }

.entry h3 .place { margin-left: 0.4rem; }
.columns { display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 6fr); gap: 0.5rem 2.5rem; margin-top: 0.6rem; }
table { width: 100%; border-spacing: 3px; overflow-wrap: normal; }
thead th { white-space: nowrap; }
tbody th { font-weight: 500; text-align: left; }
tbody td { width: 30%; padding: 0.4rem; border-radius: 6px; font-weight: 600; text-align: center; }

#filters { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 0.5rem; align-items: center; padding: 0.6rem 0; background: var(--page); }
input, select { min-width: 0; max-width: 100%; height: 2.3rem; padding: 0 0.6rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card); color: inherit; font: inherit; }
input { flex: 1 1 14rem; }
output { min-width: 4.5rem; color: var(--quiet); text-align: right; }
.finding { scroll-margin-top: 4rem; }
.finding:target { outline: 2px solid var(--link); }
.finding h3 .place { color: inherit; font-weight: 600; }
.remedy { padding-left: 0.8rem; border-left: 3px solid var(--warn-bar); }

pre { margin: 0.8rem 0 0; padding: 0.4rem 0; overflow-x: auto; background: var(--sunken); tab-size: 2; }
pre code { display: block; width: max-content; min-width: 100%; font: 0.8rem/1.6 var(--mono); }
.frame { border: 1px solid var(--line); border-radius: 8px; }
.row { display: block; padding: 0 0.8rem; }
.frame .row::before { content: attr(data-line); display: inline-block; min-width: 4ch; margin-right: 2ch; color: var(--quiet); text-align: right; }
.hit { box-shadow: inset 3px 0 var(--warn-bar); }
mark { background: var(--warn-wash); color: inherit; }

.trail { margin: 0.9rem 0 0; }
.trail ol { margin: 0; padding: 0; list-style: none; --step: 26px; }
.trail li { position: relative; margin: 0 0 0 calc(var(--depth, 5) * var(--step)); padding-top: 8px; }
.trail li:nth-child(1) { --depth: 0; padding-top: 0; }
.trail li:nth-child(2) { --depth: 1; }
.trail li:nth-child(3) { --depth: 2; }
.trail li:nth-child(4) { --depth: 3; }
.trail li:nth-child(5) { --depth: 4; }
.trail svg { position: absolute; top: 0; left: -22px; width: 22px; height: 31px; fill: none; stroke: var(--quiet); stroke-width: 1.6; }
.trail div { width: fit-content; max-width: 100%; padding: 0.35rem 0.7rem; border: 1px solid var(--line); border-radius: 8px; }
.trail li:first-child div { border-color: var(--link); background: var(--link-wash); }
.trail .aside { --depth: 0 !important; }
.trail .aside div { border-style: dashed; border-color: var(--bad); }
.trail .end div { border-color: var(--warn-bar); background: var(--warn-wash); }
.trail p { margin: 0; font-size: 0.9rem; }
.trail .place { display: inline-block; }
.trail strong { margin-right: 0.5rem; }
.trail div > code { display: block; overflow: hidden; font-size: 0.78rem; text-overflow: ellipsis; white-space: nowrap; }

.diff { margin: 0.5rem 0; padding: 0; overflow: hidden; }
.diff summary { padding: 0.55rem 1rem; cursor: pointer; }
.diff .place { color: inherit; }
.diff pre { margin: 0; border-top: 1px solid var(--line); }
.stat { float: right; font: 0.8rem/1.9 var(--mono); }
ins { color: var(--good); text-decoration: none; }
del { color: var(--bad); text-decoration: none; }
.added { background: var(--good-wash); }
.removed { background: var(--bad-wash); }
.hunk { background: var(--link-wash); color: var(--quiet); }

@media (max-width: 46rem) {
  main { padding: 1.5rem 0.8rem; }
  .card:not(.diff) { padding: 0.8rem; }
  .columns { grid-template-columns: minmax(0, 1fr); }
  #filters { position: static; }
  .trail ol { --step: 14px; }
  .trail svg { left: -13px; width: 13px; height: 19px; stroke-width: 2.6; }
  thead th { white-space: normal; }
  select { flex: 1 1 40%; }
}
@media print {
  nav, #filters { display: none; }
  .finding, .entry { break-inside: avoid; }
  pre code { width: auto; white-space: pre-wrap; }
}
`;
