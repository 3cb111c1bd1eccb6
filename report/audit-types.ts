// The result of `check`. It is also the JSON format, so keep schema/check.schema.json in step.
import type { AssumptionKind } from '../analysis/project/assumptions.js';

/** `file` is relative to the working folder, with forward slashes. Lines and columns start at 1. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface TrailStep extends Place {
  label: string;
}

export interface AuditFinding extends Place {
  rule: string;
  severity: 'error' | 'warning';
  endLine: number;
  endColumn: number;
  message: string;
  fix: 'automatic' | 'manual';
  /** What a person has to do. Manual findings have one. */
  remedy?: string;
  /** Whether the automatic fix has to wait for a manual one. */
  waits: boolean;
  /** The ids of the entry points that it keeps legacy. */
  blocks: string[];
  trail: TrailStep[];
  /** The kind of `mcp-migrate-assume` comment that would lift it, and the code that the comment goes above. */
  assumption?: AssumptionKind;
  assumeAbove?: Place;
}

export interface AuditAssumption extends Place {
  kind: string;
  reason: string;
  /** Whether it lifts anything. */
  needed: boolean;
}

export interface Eras {
  legacy: boolean;
  modern: boolean;
}

export interface Remark {
  text: string;
  place?: Place;
}

export interface Task extends Remark {
  /** The rule, where the task is to deal with a finding. */
  rule?: string;
  /** Whether a comment silences that finding. It blocks all the same. */
  suppressed?: boolean;
}

export interface Replicas {
  /** Once migrated. `sticky-legacy`: only legacy clients have to stay with one process. */
  verdict: 'yes' | 'sticky-legacy' | 'no' | 'unknown' | 'not-applicable';
  reasons: Remark[];
}

export interface AuditEntry extends Place {
  id: string;
  kind: 'stdio' | 'http' | 'sse';
  today: Eras;
  after: Eras;
  blocked: boolean;
  replicas: Replicas;
  /** In the order in which to do it. */
  work: Task[];
}

export interface Unreadable extends Place {
  message: string;
}

export interface Audit {
  version: 1;
  tool: { name: string; version: string };
  /** The command that migrates what was checked. */
  command: string;
  summary: Record<'findings' | 'errors' | 'warnings' | 'automatic' | 'manual' | 'suppressed' | 'files', number>;
  entries: AuditEntry[];
  findings: AuditFinding[];
  /** Findings that a comment silences. */
  suppressed: AuditFinding[];
  assumptions: AuditAssumption[];
  unreadable: Unreadable[];
  /** Folders inside the PATHs that were left out as build output. */
  skipped: string[];
}
