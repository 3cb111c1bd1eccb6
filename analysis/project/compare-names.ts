const LETTER = /^[a-z]$/;
const PRINTABLE_ASCII = /^[ -~]*$/;

/**
 * Orders as `localeCompare` does in English. Loading the collator takes a twentieth of a small run, so it is left to
 * the names whose first difference is not a letter.
 */
export function compareNames(a: string, b: string, options?: Intl.CollatorOptions): number {
  if (a === b) return 0;
  const [first, second] = [a.toLowerCase(), b.toLowerCase()];
  let index = 0;
  while (index < first.length && first[index] === second[index]) index++;
  const [x = '', y = ''] = [first[index], second[index]];
  const [isLetter, isOtherLetter] = [LETTER.test(x), LETTER.test(y)];
  if (!PRINTABLE_ASCII.test(a + b) || (!isLetter && !isOtherLetter)) return a.localeCompare(b, 'en', options);
  return (isLetter && isOtherLetter ? x < y : isOtherLetter) ? -1 : 1;
}
