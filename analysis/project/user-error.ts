/** A failure whose message names its cause, so the command prints it with no stack and exits 2. */
export class UserError extends Error {}
