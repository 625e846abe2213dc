// The words by which text is searched, in any script.

const STOP_WORDS = new Set(
  `a about all am an and another any are as at be being but by can could do does every far for from get has have
  how i if in into is it its me my of on or put should so some something that the their them then there this to
  use want was we what when where which who why will with would you your`.split(/\s+/),
);

/** Scripts that put no spaces between words, or join endings to them. */
const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}';
const WORDS = `([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`;
const MAX_WORD_LENGTH = 64;

export const isStopWord = (word: string): boolean => STOP_WORDS.has(word);

const plain = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');

/** Without case, accents or full-width forms. */
export const fold = (text: string): string => plain(text).toLowerCase();

/** Enough English for "saving", "saved" and "saves" to meet "save". */
function stem(word: string): string {
  if (word.length < 4) return word;
  return word
    .replace(/ie[sd]$/, 'y')
    .replace(/(?<![su])s$/, '')
    .replace(/(?<=[aeiouy].+)(ing|ed)$/, '')
    .replace(/(?<=...)e$/, '')
    .replace(/(?<=..)([^aeiou\d])\1$/, '$1');
}

/** An identifier counts whole and by its parts. Unspaced text counts by its characters and their pairs. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const [word, unspaced] of plain(text).matchAll(new RegExp(WORDS, 'gu'))) {
    if (unspaced) {
      let previous = '';
      for (const character of unspaced) {
        terms.push(character);
        if (previous) terms.push(previous + character);
        previous = character;
      }
    } else if (word.length <= MAX_WORD_LENGTH) {
      const parts = word.split(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/);
      for (const part of parts.length > 1 ? [word, ...parts] : parts) terms.push(stem(part.toLowerCase()));
    }
  }
  return terms;
}

/** The distinct terms of a question, without its small words unless it has no others. */
export function queryTerms(query: string): string[] {
  const telling = termsOf(
    query.replace(/[\p{L}\p{N}]+/gu, (word) => (isStopWord(word.toLowerCase()) ? '' : word)),
  );
  return [...new Set(telling.length ? telling : termsOf(query))];
}
