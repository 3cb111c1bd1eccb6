// What the differential test needs of mcp-migrate. It is bundled, since plain Node cannot load the TypeScript source.
import { Facts } from '../../analysis/flow/facts.js';
import { openProject } from '../../analysis/project/project.js';
import { planMigration } from '../../codemods/plan.js';
import { Review } from '../../rules/review.js';
import { DEFAULT_OPTIONS } from '../../rules/rule.js';

export const reviewOf = (dir, options) => new Review(new Facts(openProject([dir])), { ...DEFAULT_OPTIONS, ...options });
export { planMigration };
