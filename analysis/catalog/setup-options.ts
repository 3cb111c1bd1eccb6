// Options that make a library's `setup` call do something which must not be repeated.

export const SETUP_OPTIONS: { module: string; path: RegExp; options: string[] }[] = [
  // Each logger starts a worker thread, or opens a file.
  { module: 'pino', path: /^(pino)?$/, options: ['transport'] },
  { module: 'pino-http', path: /^(pinoHttp)?$/, options: ['transport'] },
  { module: 'bunyan', path: /(^|\.)(createLogger|child)$/, options: ['streams'] },
  // Each logger adds a listener to the process.
  { module: 'winston', path: /^createLogger$/, options: ['exceptionHandlers', 'rejectionHandlers'] },
  { module: 'winston', path: /^transports\.Console$/, options: ['handleExceptions', 'handleRejections'] },
  // It undoes what the program has put in the environment since.
  { module: 'dotenv', path: /^config$/, options: ['override'] },
];
