// Preloaded into each measured process, which then notes its peak memory and its CPU time as it ends.
const { appendFileSync } = require('node:fs');

process.on('exit', () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  appendFileSync(process.env.BENCH_USAGE, `${maxRSS / 1024} ${(userCPUTime + systemCPUTime) / 1000}\n`);
});
