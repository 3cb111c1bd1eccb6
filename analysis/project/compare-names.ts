/** Printable ASCII as the English collator orders it, where case does not decide. */
const ORDER = ' _-,;:!?.\'"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz';
const PRINTABLE_ASCII = /^[ -~]*$/;

/**
 * Orders as `localeCompare` does in English. Loading the collator takes a twentieth of a small run, so it is left to
 * names in other scripts, and to those that differ only in case.
 */
export function compareNames(a: string, b: string, options?: Pick<Intl.CollatorOptions, 'caseFirst'>): number {
  if (a === b) return 0;
  const [first, second] = [a.toLowerCase(), b.toLowerCase()];
  if (first === second || !PRINTABLE_ASCII.test(a + b)) return a.localeCompare(b, 'en', options);
  let index = 0;
  while (first[index] === second[index]) index++;
  const rankIn = (name: string): number => (index < name.length ? ORDER.indexOf(name[index]!) : -1);
  return rankIn(first) - rankIn(second);
}
