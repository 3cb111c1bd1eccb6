export { parseTarget } from '../server/target.js';
export { printableJson } from '../text.js';
export { probeConfig } from './config.js';
export { printConfigProbe, printProbe } from './print.js';
export { EXIT_CODES, probe } from './probe.js';
