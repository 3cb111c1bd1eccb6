// The ways to an object schema in zod 4, by the name of the function or method.

/** These give an object schema, whatever came before them. */
export const MAKES_OBJECT =
  /^(object|strictObject|looseObject|extend|safeExtend|merge|pick|omit|partial|required|strict|strip|loose|passthrough|catchall)$/;

/** These leave a schema of the kind that it was. */
export const KEEPS_KIND = /^(describe|meta|refine|superRefine|check|brand)$/;
