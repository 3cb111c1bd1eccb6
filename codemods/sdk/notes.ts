import { packagesOnSdk1 } from '../../analysis/sdk/sides.js';
import { lastingChangesIn } from '../../rules/sdk/lasting-changes.js';
import { leftoversIn } from '../../rules/sdk/leftovers.js';
import type { Migration } from '../migration.js';

export function noteChanges({ facts, review, notes }: Migration): void {
  const moving = [...packagesOnSdk1(facts)].filter(({ files }) => !review.isPinned(files[0]!));
  notes.push(...lastingChangesIn(facts, moving), ...moving.flatMap(leftoversIn));
}
