import { colours } from '../../report/colours.js';
import { isRecord, type JsonObject } from '../json.js';
import { printable, table } from '../text.js';
import type { ConfigReport } from './config.js';
import type { ProbeReport } from './probe.js';

export function printProbe(report: ProbeReport): string {
  const warnings = report.warnings.map((warning) => `${colours.yellow('warning')} ${warning}`);
  if (report.status === 'failed') {
    return [`${colours.red('Cannot probe')} ${report.target}: ${report.problem}`, ...warnings, ''].join('\n');
  }
  const facts = table([
    ['server', report.server ? `${report.server.name} ${report.server.version}` : report.target],
    ['era', describeEra(report)],
    ['revision', report.revision ?? 'none'],
    ['transport', report.transport ?? ''],
    ['sessions', report.sessions ? 'issued to legacy clients' : 'none'],
    ['capabilities', describeCapabilities(report.capabilities)],
    ['extensions', printable(Object.keys(report.extensions).join(', ')) || 'none'],
  ]);
  const revisions = table(
    report.revisions.map(({ revision, offered, evidence }) => {
      const verdict =
        offered === null ? colours.yellow('unproven') : offered ? colours.green('offered') : 'not offered';
      return [revision, verdict, colours.dim(evidence)];
    }),
  );
  const closing = [...warnings, ...(report.problem ? [`${colours.red('mismatch')} ${report.problem}`] : [])];
  const blocks = [facts, revisions, closing].filter((lines) => lines.length > 0);
  return `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

export function printConfigProbe({ servers, disabled }: ConfigReport): string {
  const rows = servers.map((report) => [
    printable(report.name),
    report.status === 'failed' ? colours.red('failed') : describeEra(report),
    report.revision ?? '-',
    report.transport ?? '-',
    report.sessions === null ? '-' : report.sessions ? 'yes' : 'no',
    report.offered.join(' ') || '-',
  ]);
  const heading = ['server', 'era', 'revision', 'transport', 'sessions', 'offered'].map(colours.bold);
  const skipped = disabled.map((name) => [printable(name), colours.dim('disabled')]);
  const notes = servers.flatMap(({ name, problem, proven, revisions, warnings }) => {
    const doubt = proven ? undefined : revisions.find(({ offered }) => offered === null);
    const lines = [problem, doubt && `${doubt.revision} is unproven (${doubt.evidence})`, ...warnings];
    return lines.flatMap((line) => (line ? [`${printable(name)}: ${line}`] : []));
  });
  return [...table([heading, ...rows, ...skipped]), ...(notes.length > 0 ? ['', ...notes] : []), ''].join('\n');
}

function describeEra({ era, proven }: ProbeReport): string {
  return `${era ?? 'none'}${proven ? '' : colours.yellow(' (unproven)')}`;
}

function describeCapabilities(capabilities: JsonObject): string {
  const described = Object.entries(capabilities).map(([name, settings]) => {
    const enabled = isRecord(settings) ? Object.keys(settings).filter((key) => settings[key]) : [];
    return enabled.length > 0 ? `${name} (${enabled.join(', ')})` : name;
  });
  return printable(described.join(', ')) || 'none';
}
