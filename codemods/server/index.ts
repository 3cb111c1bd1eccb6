import type { Codemod } from '../migration.js';
import { rewriteAsks } from './asks.js';
import { guardCatches } from './catches.js';
import { rewriteGetters } from './getters.js';
import { prepareReplay } from './replay.js';
import { serveBothErasOnStdio } from './stdio-entry.js';
import { standInForInitialize } from './transport-listeners.js';
import { wrapServers } from './wrap-servers.js';

export const serverCodemods: Codemod[] = [
  rewriteAsks,
  rewriteGetters,
  standInForInitialize,
  guardCatches,
  prepareReplay,
  wrapServers,
  serveBothErasOnStdio,
];
