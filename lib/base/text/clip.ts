const isLowSurrogate = (code: number): boolean => code >= 0xdc00 && code <= 0xdfff;

/** At most the first `length` UTF-16 units, never half a character. */
export function head(text: string, length: number): string {
  return text.slice(0, isLowSurrogate(text.charCodeAt(length)) ? length - 1 : length);
}

/** At most the last `length` UTF-16 units, never half a character. */
export function tail(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(isLowSurrogate(text.charCodeAt(start)) ? start + 1 : start);
}

/** `text` on one short line, for a title. */
export function oneLine(text: string, length = 80): string {
  const line = head(text.trim(), length * 8).replace(/\s+/g, ' ');
  return line.length > length ? `${head(line, length - 3)}...` : line;
}

export const MAX_LINE_LENGTH = 2000;

export function clipLine(line: string): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  const kept = head(line, MAX_LINE_LENGTH - 40);
  return `${kept}[... ${line.length - kept.length} more characters]`;
}

/** "1 file", "2 files". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** What was typed, without a pair of quotes around it. */
export const unquote = (typed: string): string => typed.replace(/^(["'])(.*)\1$/, '$2');
