// What a library's call does to what came before it, for telling a clean-up from work that needs consent.

/** Paths in the file system modules that add to a file, and so destroy nothing. */
export const APPENDS = /^(promises\.)?(appendFile(Sync)?|createWriteStream\(\)\.write)$/;

/** The names by which database clients and locks take back what a caller began. */
export const RELEASES = /^(rollback|(rollback|abort)Transaction|unlock|release(Lock)?)$/;
export const RELEASING_QUERY = /^\s*ROLLBACK\b/i;

/** These only raise suspicion. */
export const DESTROYS =
  /^(rm(dir)?|unlink|remove|del(ete)?|drop|purge|truncate|destroy|wipe|erase|empty|flush(all|db))([A-Z_]|$)/;
export const DESTROYING_TEXT = /^\s*(DELETE|DROP|TRUNCATE|rm)\b/i;
