const WORD = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+/g;

/** Splits at spaces outside quotes, as a shell would, but expands nothing. Undefined if a quote is not closed. */
export function quotedWords(line: string): string[] | undefined {
  if (line.replace(WORD, '').trim()) return undefined;
  return (line.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3'));
}

/** The arguments of a command that also takes prose, where an apostrophe or a backslash is no quoting. */
export function argumentsIn(line: string): string[] {
  const words = line.matchAll(/([\w-]+=)?(?:"([^"]*)"|'([^']*)')(?=\s|$)|\S+/g);
  return [...words].map(([word, name = '', doubled, single = doubled]) =>
    single === undefined ? word : name + single,
  );
}
