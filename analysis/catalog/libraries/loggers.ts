import type { Library } from '../library.js';

export const LOG_METHODS = '{trace|debug|verbose|silly|http|info|log|notice|success|warn|warning|error|fatal}';

const SPAN_METHODS = '{set{Attribute|Attributes|Status}|add{Event|Link|Links}|updateName|recordException|end}';
const SCOPE_SETTERS = '{addBreadcrumb|set{Tag|Tags|Context|Extra|Extras|User}}';

/** By the path of what a logger is given when it is made. */
export const LOG_DESTINATIONS = {
  modules: /^(pino|winston|bunyan)$/,
  file: /\b(destination|createWriteStream|File|DailyRotateFile)\(\)$/,
  console: /\b(Console\(\)|stdout|stderr)$/,
};

/**
 * Logs, traces and metrics: none of them feeds back into what a program does.
 * Some loggers open a file or start a thread when told to: see `../setup-options.ts`.
 */
export const LOGGERS: Library[] = [
  { modules: ['debug'], log: ['{debug}?(){.extend()}?'], setup: ['|debug|{debug}?().extend'] },
  {
    modules: ['pino|winston|bunyan|loglevel|consola|log4js|tslog|signale|npmlog|@apify/log'],
    log: [`{**.}?{${LOG_METHODS}|exception|softFail|flush|is*Enabled|getLevel}`],
    setup: ['{**.}?{child|getSubLogger|withTag}'],
  },
  { modules: ['pino'], setup: ['|pino'] },
  { modules: ['winston|bunyan'], setup: ['createLogger'] },
  { modules: ['winston'], setup: ['format|format()|format.*|transports.Console'] },
  { modules: ['loglevel|log4js'], setup: ['getLogger'] },
  { modules: ['tslog'], setup: ['Logger'] },
  { modules: ['consola'], setup: ['createConsola'] },
  {
    // What is read from a context does feed back, and `inject` changes its carrier, so they are not listed.
    modules: ['@opentelemetry/api'],
    log: [
      'context.{active|with}|propagation.extract|diag.{verbose|debug|info|warn|error}',
      'trace.{getTracer|getSpan|getActiveSpan|setSpan|setSpanContext|deleteSpan|wrapSpanContext}',
      'trace.getTracer().start{Active}?Span',
      `trace.**.{${SPAN_METHODS}|isRecording}`,
      'metrics.getMeter{().create{Counter|UpDownCounter|Histogram|Gauge}{().{add|record}}?}?',
    ],
    query: ['trace.{**.spanContext|getSpanContext}'],
    random: ['trace.{**.spanContext|getSpanContext}'],
    callsBackNow: ['context.with', 'trace.getTracer().startActiveSpan'],
  },
  {
    modules: ['@sentry/*'],
    log: [
      `capture{Exception|Message|Event}|{withScope<0>.}?${SCOPE_SETTERS}|logger.*|flush`,
      `withScope|startSpan|startSpan<0>.${SPAN_METHODS}`,
    ],
    callsBackNow: ['withScope|startSpan'],
  },
  {
    modules: ['prom-client'],
    log: ['{Counter|Gauge|Histogram|Summary}(){.labels()}?.{inc|dec|set|observe|startTimer|startTimer()|labels}'],
  },
];
