// Judges the specs that it is sent. Programs leave modules and timers behind, so a worker is replaced after a while.
import { parentPort, workerData } from 'node:worker_threads';
import { judge } from './judge.js';

const product = await import(workerData.bundle);
// What programs log is not compared.
for (const stream of [process.stdout, process.stderr]) stream.write = () => true;

parentPort.on('message', async (spec) => parentPort.postMessage(await judge(spec, { ...workerData, product })));
