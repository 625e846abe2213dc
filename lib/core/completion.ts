import { NAMED_MENTIONS } from '../agent/context/editor-mentions.ts';
import { completeResource } from '../agent/context/resource-mentions.ts';
import { displayPath } from '../base/project-dirs.ts';
import { showControls } from '../base/text/controls.ts';
import { slashCommands } from '../commands/index.ts';
import type { Event } from '../protocol/messages.ts';
import type { Conversation } from './conversation.ts';

type Completions = Omit<Extract<Event, { type: 'completions' }>, 'type' | 'id'>;

interface Found {
  paths: string[];
  cut: boolean;
}

const MAX_ITEMS = 50;
/** One listing of the project serves a burst of keystrokes. */
const LISTING_LIFE_MS = 5000;

function hasInOrder(path: string, typed: string): boolean {
  let at = 0;
  for (const character of typed) {
    at = path.indexOf(character, at) + 1;
    if (at === 0) return false;
  }
  return true;
}

/** Lower is better; -1 is no match. */
function rank(path: string, typed: string): number {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return [
    path.startsWith(typed),
    name.startsWith(typed),
    path.includes(typed),
    hasInOrder(path, typed),
  ].indexOf(true);
}

export class Completer {
  private listing?: { at: number; found: Promise<Found> };

  constructor(private readonly maxListed = 100_000) {}

  /** For the input up to the cursor. */
  async complete(conversation: Conversation, text: string): Promise<Completions> {
    const word = text.slice(
      Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n'), text.lastIndexOf('\t')) + 1,
    );
    const items = word.startsWith('@')
      ? await this.mentions(conversation, word.slice(1))
      : this.commands(conversation, text, word);
    const safe = items.filter((item) => showControls(item.text) === item.text).slice(0, MAX_ITEMS);
    return {
      word,
      items: safe.map(({ text, detail }) => ({ text, ...(detail && { detail: showControls(detail) }) })),
    };
  }

  private commands(conversation: Conversation, text: string, word: string): Completions['items'] {
    if (!text.startsWith('/')) return [];
    const { services } = conversation;
    const commands = slashCommands(conversation);
    const [name, ...words] = text
      .slice(1, text.length - word.length)
      .split(/\s+/)
      .filter(Boolean);
    const candidates =
      text === word
        ? commands.map((command) => ({ text: `/${command.name}`, detail: command.summary }))
        : (commands.find((command) => command.name === name)?.complete?.(words, services) ?? []).map(
            (text) => ({ text }),
          );
    return candidates.filter((candidate) => candidate.text.startsWith(word));
  }

  private async mentions(conversation: Conversation, typed: string): Promise<Completions['items']> {
    const named = Object.entries(NAMED_MENTIONS)
      .filter(([name]) => name.startsWith(typed))
      .map(([name, { detail }]) => ({ text: `@${name}`, detail }));
    const wanted = typed.replace(/^"|^\.\//, '').toLowerCase();
    const files = (await this.files(conversation, wanted))
      .map((path) => ({ path, rank: rank(path.toLowerCase(), wanted) }))
      .filter(({ rank }) => rank >= 0)
      .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length)
      .slice(0, MAX_ITEMS)
      .map(({ path }) => ({
        text: /\s/.test(path)
          ? `@"${path}"`
          : Object.hasOwn(NAMED_MENTIONS, path)
            ? `@./${path}`
            : `@${path}`,
      }));
    return [...named, ...(await completeResource(conversation.project.mcp, typed)), ...files];
  }

  /** In a project too large to keep in mind, the names that hold what was typed are looked for as well. */
  private async files(conversation: Conversation, typed: string): Promise<string[]> {
    if (!this.listing || Date.now() - this.listing.at > LISTING_LIFE_MS)
      this.listing = { at: Date.now(), found: this.list(conversation) };
    const { paths, cut } = await this.listing.found;
    const name = typed.slice(typed.lastIndexOf('/') + 1);
    if (!cut || !typed) return paths;
    const anyCase = [...name].map((letter) =>
      /[a-z\d]/.test(letter) ? `[${letter}${letter.toUpperCase()}]` : '?',
    );
    const more = await this.list(conversation, `*${anyCase.join('')}*`);
    return [...new Set([...paths, ...more.paths])];
  }

  private async list({ actions, project: { dirs } }: Conversation, pattern?: string): Promise<Found> {
    const { paths, cut } = await actions
      .searchView(['glob'], dirs.project)
      .files(dirs.project, { pattern, limit: this.maxListed, signal: AbortSignal.timeout(LISTING_LIFE_MS) })
      .catch(() => ({ paths: [], cut: true }));
    return { paths: paths.map((path) => displayPath(dirs, path)), cut };
  }
}
