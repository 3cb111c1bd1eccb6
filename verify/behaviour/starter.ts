import { isRecord, type JsonObject } from '../json.js';
import { clip, printable } from '../text.js';
import { exampleOf } from './answers.js';
import type { Surface } from './baseline.js';

const HEADER = `// A scenario for "mcp-migrate record --scenario". Every call that you uncomment REALLY RUNS, several times, and one
// of the scripted users accepts every question. Point the server at data that you can lose.
//
// To choose the answers, add to a call:  "answers": [{ "when": "part of the question", "content": { "field": "value" } }]`;

/** A scenario with every tool in it, each commented out so that nothing runs until the user says so. */
export function starterScenario({ tools }: Surface): string {
  const entries = (Array.isArray(tools) ? tools : []).map(starterEntry);
  return [HEADER, '{', '  "mask": ["uuid", "timestamp"],', '  "calls": [', ...entries, '  ]', '}', ''].join('\n');
}

function starterEntry({ name, description = '', inputSchema, annotations }: JsonObject): string {
  const hints = isRecord(annotations) ? annotations : {};
  const hint = hints.readOnlyHint ? 'read-only' : hints.destructiveHint ? 'DESTRUCTIVE' : 'may change data';
  const summary = clip(String(description).replace(/\s+/g, ' ').trim(), 90);
  const call = `{ "tool": ${JSON.stringify(name)}, "arguments": ${JSON.stringify(exampleOf(inputSchema))} },`;
  return printable(`    // ${call} // (${hint}) ${summary}`.trimEnd());
}
