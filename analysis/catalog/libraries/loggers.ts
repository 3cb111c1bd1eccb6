import type { Library } from '../library.js';

export const LOG_METHODS = '{trace|debug|verbose|silly|http|info|log|notice|success|warn|warning|error|fatal}';

/** Logs, traces and metrics: none of them feeds back into what a program does. */
export const LOGGERS: Library[] = [
  { modules: ['debug'], log: ['()|().extend()|debug()'], setup: ['|debug|().extend'] },
  {
    modules: ['pino|winston|bunyan|loglevel|consola|log4js|tslog|signale|npmlog|@apify/log'],
    log: [`{**.}?{${LOG_METHODS}|exception|softFail|flush|is*Enabled|getLevel}`],
    setup: ['|pino|{create|get}?Logger|createConsola|{**.}?{child|getSubLogger|withTag}|format**|transports.Console'],
  },
  {
    modules: ['@opentelemetry/api'],
    log: ['**'],
    callsBackNow: ['context.with', '**.startActiveSpan'],
  },
  {
    modules: ['@sentry/*'],
    log: ['capture{Exception|Message|Event}|addBreadcrumb|set{Tag|Tags|Context|Extra|User}|logger.*|flush'],
  },
  { modules: ['prom-client'], log: ['**().{inc|dec|observe|startTimer|startTimer()|labels}'] },
];
