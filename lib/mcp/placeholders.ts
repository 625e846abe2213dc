// The placeholders of an entry: environment variables, and what other editors fill in.
import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import { KiwiError } from '../base/errors.ts';
import type { ProjectDirs } from '../base/project-dirs.ts';
import { oneLine } from '../base/text/clip.ts';
import { mapStrings, type Variables } from './variables.ts';

/** `${...}`, GitHub's `${{ ... }}`, opencode's `{env:X}`, JetBrains' `$X$`, and a `$VAR` that begins a word. */
const PLACEHOLDER =
  /\$\{\{.*?\}\}|\$\{(?:[^{}]|\{[^{}]*\})*\}|\{(?:env|file):[^{}]+\}|\$(?:PROJECT_DIR|USER_HOME)\$|(?<![\w$\\])\$[A-Z_][A-Z\d_]*\b/g;
const VARIABLE = /^(?:env:|localEnv:)?(\w+)(?::-(.*))?$/s;
/** What only another program can answer, even inside a script. */
const FOREIGN =
  /^(?:\{|(?:input|config|command|file|workspaceFolder|secrets?|user_config)[:.](?!-)|(?:file|relativeFile|fileDirname|fileBasename|selectedText|lineNumber|execPath|extensionPath|__dirname|CLAUDE_PLUGIN_ROOT)$)/;

function foldersOf({ project, cwd }: ProjectDirs): Map<string, string> {
  const roots = ['workspaceFolder', 'workspaceRoot', 'workspacePath', 'CLAUDE_PROJECT_DIR', 'PROJECT_DIR$'];
  return new Map([
    ...roots.map((name): [string, string] => [name, project]),
    ['workspaceFolderBasename', basename(project)],
    ['cwd', cwd],
    ['userHome', homedir()],
    ['USER_HOME$', homedir()],
    ['pathSeparator', sep],
    ['/', sep],
  ]);
}

interface Place {
  /** The entry's own variables, for those that Kiwi's environment lacks. */
  env?: Record<string, string>;
  /** The text is a program, as after `sh -c`, whose `$VAR` and `${VAR%.x}` are its own. */
  isScript?: boolean;
}

/** Fills in every string of a JSON value. A KiwiError names a placeholder that has no value here. */
export function placeholderFiller(
  dirs: ProjectDirs,
  variables: Variables,
): <Value>(value: Value, place?: Place) => Value {
  const folders = foldersOf(dirs);

  function fill(text: string, place: Place): string {
    return text.replace(PLACEHOLDER, (whole) => {
      const inner = whole.replace(/^\$?\{(.*)\}$|^\$(.*)/s, '$1$2');
      const [, name = '', fallback] = VARIABLE.exec(inner) ?? [];
      const folder = folders.get(name || inner);
      if (folder) return folder;
      const value = process.env[name] ?? place.env?.[name];
      if (!whole.endsWith('}')) {
        // Amid other text, an unknown name is more likely part of a password than a variable.
        const isMeant = value !== undefined || new RegExp(`^(\\w+ )?\\${whole}(/|$)`).test(text);
        return isMeant && !place.isScript ? variables.use(name, value) : whole;
      }
      const isForeign = FOREIGN.test(inner) && value === undefined;
      if (name && !isForeign) return variables.use(name, value, fallback && fill(fallback, place));
      if (place.isScript && !isForeign) return whole;
      throw new KiwiError(
        `Kiwi cannot fill in ${oneLine(whole)}; write the value there, or \${VAR} for an environment variable`,
      );
    });
  }

  return (value, place = {}) => mapStrings(value, (text) => fill(text, place));
}
