export { parseTarget } from '../server/target.js';
export { printableJson } from '../text.js';
export { assertReplaceable, readBaseline } from './baseline.js';
export { printCallNotice, printRecord, printVerify, summariseRecord } from './print.js';
export { record, recordSurface } from './record.js';
export { EMPTY_SCENARIO, readScenario } from './scenario.js';
export { starterScenario } from './starter.js';
export { verify } from './verify.js';
