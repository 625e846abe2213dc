// Finds a shell's last command on its screen. The shell is not set up for this, so its prompt is known by its shape.

/** The sign that ends a prompt, and what stands before it. "50% done" and "a => b" are no prompts. */
const PROMPT = /^(.*?)([$#❯➜»λ]|(?<!\d)%|(?<![-=])>)(?: |$)/;

/** What all prompts of a shell have in common: their sign, and their first word without folder, time or count. */
function parse(line: string): { shape: string; command: string } | undefined {
  const [prompt, before = '', sign] = PROMPT.exec(line.slice(0, 300)) ?? [];
  if (!prompt) return undefined;
  // An activated environment puts its name in front.
  const start = /^\s|^[^\s:/~]*/.exec(before.replace(/^\(\S+\) /, ''))?.[0] ?? '';
  const shape = before === '' ? sign : `${start.replace(/\d+/g, '0')} ${sign}`;
  return { shape: `${shape}`, command: line.slice(prompt.length) };
}

/** `lines` end with the prompt at which the shell waits. Undefined if they do not, or hold no command before it. */
export function lastCommand(
  lines: string[],
): { line: string; command: string; output: string[] } | undefined {
  const waiting = lines.at(-1) ?? '';
  const { shape } = parse(waiting) ?? {};
  let end = lines.length - 1;
  for (let at = end - 1; shape && at >= 0; at--) {
    const line = lines[at] ?? '';
    const prompt = parse(line);
    if (prompt?.shape !== shape) continue;
    // What is far to the right is the prompt's other half.
    if (line !== waiting && /^ {0,2}\S/.test(prompt.command))
      return { line, command: prompt.command.trim(), output: lines.slice(at + 1, end) };
    end = at;
  }
  return undefined;
}
