const VERDICT = String.raw`(No findings\.|\d+ findings?: \d+ automatic, )`;

/** How a report of each format starts. */
const OPENINGS = [
  new RegExp(`^${VERDICT}`),
  new RegExp(`^(::(error|warning) .*\n)+${VERDICT}`),
  /^# MCP 2026-07-28 audit\n/,
  /^<!doctype html>[^]{0,600}<title>MCP 2026-07-28 audit<\/title>/,
  /^\{[^]{0,300}"(tool|driver)": \{\s*"name": "mcp-migrate"/,
];

/** Whether the text is a report of an earlier `check`, which a new one may replace. */
export function isReport(text: string): boolean {
  const plain = text.replaceAll('\r\n', '\n');
  return OPENINGS.some((opening) => opening.test(plain));
}
