// Workflow commands, which GitHub Actions shows as annotations on the changed lines.
import type { Audit } from './audit-types.js';
import { fullMessageOf, placeText, printable, verdictOf } from './wording.js';

export function formatGithub(audit: Audit): string {
  const findings = audit.findings.map((finding) => {
    const { severity, file, line, endLine, column, endColumn, rule, trail } = finding;
    // GitHub takes columns only on a single line.
    const columns = line === endLine ? { col: column, endColumn } : {};
    const steps = trail.map((step) => `${step.label} (${placeText(step)})`);
    const lines = [fullMessageOf(finding, audit.command), ...(steps.length ? [steps.join(' → ')] : [])];
    return command(severity, { file, line, endLine, ...columns, title: rule }, lines);
  });
  const unreadable = audit.unreadable.map(({ file, line, column, message }) =>
    command('error', { file, line, col: column, title: 'Not checked' }, [message]),
  );
  return `${[...unreadable, ...findings, verdictOf(audit)].join('\n')}\n`;
}

function command(name: string, properties: Record<string, string | number | undefined>, lines: string[]): string {
  const pairs = Object.entries(properties).map(
    ([key, value]) => `${key}=${printable(String(value)).replace(/[%:,]/g, encodeURIComponent)}`,
  );
  return `::${name} ${pairs.join(',')}::${lines.map(printable).join('\n').replace(/[%\n]/g, encodeURIComponent)}`;
}
