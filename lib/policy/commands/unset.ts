import { isPrivateVariable } from './variables.ts';

/** With these, a variable may be set out of sight, or its absence stops the shell. */
const MAY_SET = /\b(source|eval|nounset)\b|(^|[\s;&|({])\.\s|\bset +(-\w+ +)*-\w*u|\bbash +-\w*u/;
const USE = /\$([a-z_]\w*)|\$\{([a-z_]\w*)(?=\}|:?-)/gi;

/** The variables that a line uses and that nothing sets. Each command gets a fresh shell, so they are empty. */
export function unsetVariables(line: string): string[] {
  if (MAY_SET.test(line)) return [];
  const used = new Set([...line.matchAll(USE)].map(([, bare, braced]) => bare ?? braced ?? ''));
  const otherWords = new Set(line.replace(USE, ' ').match(/\w+/g));
  return [...used].filter(
    (name) => isPrivateVariable(name) && !otherWords.has(name) && !/^(USER|LOGNAME|REPLY|OPTARG)$/.test(name),
  );
}
