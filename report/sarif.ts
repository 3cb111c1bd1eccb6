import { rules } from '../rules/index.js';
import type { Audit, AuditFinding, Place } from './audit-types.js';
import { fullMessageOf, printable } from './wording.js';

const SCHEMA = 'https://json.schemastore.org/sarif-2.1.0.json';

/** Silenced findings are left out, so that code scanning closes their alerts. */
export function formatSarif(audit: Audit): string {
  const descriptors = rules.map(({ id, summary, level }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: summary },
    help: { text: `${summary}. See docs/rules/${id}.md in the ${audit.tool.name} package.` },
    defaultConfiguration: { level: level === 'error' ? 'error' : 'warning' },
  }));
  const notifications = audit.unreadable.map((file) => ({
    level: 'error',
    message: messageOf(`Not checked: ${file.message}`),
    locations: [locationOf(file)],
  }));
  const run = {
    tool: { driver: { ...audit.tool, rules: descriptors } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
    columnKind: 'utf16CodeUnits',
    results: audit.findings.map((finding) => resultOf(finding, audit.command)),
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, null, 2)}\n`;
}

function resultOf(finding: AuditFinding, command: string): object {
  const { rule, severity, trail, fix, blocks } = finding;
  const steps = trail.map((step) => ({ location: { ...locationOf(step), message: messageOf(step.label) } }));
  return {
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: severity,
    message: messageOf(fullMessageOf(finding, command)),
    locations: [locationOf(finding)],
    codeFlows: steps.length ? [{ threadFlows: [{ locations: steps }] }] : undefined,
    properties: { fix, blocks },
  };
}

function locationOf({ file, line, column, endLine, endColumn }: Place & Partial<AuditFinding>): object {
  return {
    physicalLocation: {
      artifactLocation: { uri: file.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
      region: { startLine: line, startColumn: column, endLine, endColumn },
    },
  };
}

/** In a SARIF message, `{0}` is a placeholder and `[text](target)` a link. */
function messageOf(text: string): { text: string } {
  const literal = printable(text).replace(/[{}]/g, '$&$&');
  return { text: literal.includes('](') ? literal.replace(/[\\[\]]/g, '\\$&') : literal };
}
