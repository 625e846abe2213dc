import { extname } from 'node:path';
import { KiwiError } from '../../base/errors.ts';

/** ast-grep's name for each grammar, and the extensions that it is used for. */
const EXTENSIONS: Record<string, string[]> = {
  typescript: ['ts', 'mts', 'cts'],
  tsx: ['tsx'],
  javascript: ['js', 'mjs', 'cjs', 'jsx'],
  python: ['py', 'pyi'],
  go: ['go'],
  rust: ['rs'],
  c: ['c'],
  // A .h file may be either, and the C++ grammar reads both.
  cpp: ['cpp', 'cc', 'cxx', 'hpp', 'hh', 'hxx', 'h'],
  java: ['java'],
  lua: ['lua'],
  csharp: ['cs'],
  kotlin: ['kt', 'kts'],
  php: ['php'],
  ruby: ['rb'],
  swift: ['swift'],
};

const ALIASES: Record<string, string> = { 'c++': 'cpp', 'c#': 'csharp', golang: 'go' };
/** What else a language's name is taken to cover. */
const RELATED: Record<string, string> = { typescript: 'tsx', c: 'h' };

export const languageNames = Object.keys(EXTENSIONS).join(', ');

export const extensionOf = (language: string): string => EXTENSIONS[language]?.[0] ?? '';

function withExtension(extension: string): string | undefined {
  return Object.keys(EXTENSIONS).find((language) => EXTENSIONS[language]?.includes(extension));
}

export const languageOf = (path: string): string | undefined => withExtension(extname(path).slice(1));

/** By its name or an extension. */
export function findLanguage(typed: string): string {
  const name = typed.trim().toLowerCase();
  const language =
    Object.keys(EXTENSIONS).find((each) => each === (ALIASES[name] ?? name)) ?? withExtension(name);
  if (!language)
    throw new KiwiError(`"${typed}" is not a language that code knows. Use one of: ${languageNames}.`);
  return language;
}

/** A glob for the files of one language, or of all. */
export function globFor(language: string | undefined): string {
  const extensions = language
    ? [...(EXTENSIONS[language] ?? []), RELATED[language] ?? []].flat()
    : Object.values(EXTENSIONS).flat();
  return extensions.length > 1 ? `*.{${extensions.join(',')}}` : `*.${extensions[0]}`;
}
