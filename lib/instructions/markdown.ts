// What an instruction file says outside its code.
import { dirname } from 'node:path';
import { absolutePath } from '../base/project-dirs.ts';
import { exists, isFolder } from '../base/real-path.ts';

const FENCED = /^[ \t>]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t>]*\1|(?![\s\S]))/gm;
const INLINE_CODE = /(?<!`)(`+)(?!`)[^\n]*?\1/g;
const BLOCK_COMMENT = new RegExp(
  `${FENCED.source}|^[ \\t]*<!--[\\s\\S]*?(?:-->[ \\t]*\\n?|(?![\\s\\S]))`,
  'gm',
);
/** Claude Code's `@path`, or Kiro's `#[[file:path]]`. */
const IMPORT = /(?<=^|[\s(*])@((?:\\ |[^\s*])+)|#\[\[file:([^\]\n]+)\]\]/gm;

export function withoutComments(text: string): string {
  if (!text.includes('<!--')) return text.trim();
  const isComment = (found: string): boolean => /^\s*<!--[\s\S]*-->\s*$/.test(found);
  return text.replace(BLOCK_COMMENT, (found) => (isComment(found) ? '' : found)).trim();
}

export const holdsOnlyImports = (text: string): boolean => /^(@\S+\.md(\s+|$))+$/.test(text);

/**
 * The files that `text` imports, from its own folder or else from `root`. A word such as @types/node that names no
 * file is only text, and `missing` has those that were clearly meant as files.
 */
export function importsOf(text: string, file: string, root: string): { paths: string[]; missing: string[] } {
  const paths = new Set<string>();
  const missing = new Set<string>();
  if (!/@|#\[\[/.test(text)) return { paths: [], missing: [] };
  for (const [, marked, kiro] of text.replace(FENCED, '').replace(INLINE_CODE, ' ').matchAll(IMPORT)) {
    const word = kiro?.trim() ?? (marked as string).replaceAll('\\ ', ' ');
    const bare = word.replace(/#.*/, '').replace(/[.,;:!?)\]'"]{1,4}$/, '');
    const path = [dirname(file), root]
      .flatMap((cwd) => [word, bare].map((name) => absolutePath({ cwd, project: cwd }, name)))
      .find((candidate) => exists(candidate) && !isFolder(candidate));
    if (path) paths.add(path);
    else if (kiro || bare.endsWith('.md')) missing.add(bare);
  }
  return { paths: [...paths], missing: [...missing] };
}
