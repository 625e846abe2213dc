import { KiwiError } from '../base/errors.ts';
import { count } from '../base/text/clip.ts';
import { asMarkdown } from '../protocol/as-text.ts';
import type { SlashCommand } from './command.ts';

async function lastCode(replies: string[]): Promise<string> {
  const { marked } = await import('marked');
  for (const reply of replies.toReversed()) {
    const blocks: string[] = [];
    marked.walkTokens(
      marked.lexer(reply),
      (token) => void (token.type === 'code' && blocks.push(token.text)),
    );
    const last = blocks.at(-1);
    if (last) return last;
  }
  throw new KiwiError('No reply has a code block.');
}

export const copy: SlashCommand = {
  name: 'copy',
  usage: '[N|code|all]',
  summary: 'Copy the last reply, the Nth last, the last code block or the whole transcript',
  complete: (words) => (words.length ? [] : ['code', 'all']),
  async run(args, { conversation, ask, reply }) {
    if (!/^([1-9]\d*|code|all)?$/.test(args)) throw new KiwiError(`Use /copy ${copy.usage}.`);
    if (!ask.available) throw new KiwiError('/copy needs the pane or Neovim. Here, pipe the output instead.');
    if (args === 'all')
      return reply({ type: 'copy', text: asMarkdown(conversation.transcript.items), what: 'the transcript' });
    const replies = conversation.transcript.items.flatMap(
      ({ kind, body }) => (kind === 'text' && body.trim()) || [],
    );
    if (args === 'code')
      return reply({ type: 'copy', text: await lastCode(replies), what: 'the last code block' });
    const back = Number(args || 1);
    const text = replies.at(-back);
    if (!text)
      throw new KiwiError(
        replies.length
          ? `This conversation has only ${count(replies.length, 'reply', 'replies')}.`
          : 'There is no reply to copy yet.',
      );
    reply({ type: 'copy', text, what: back === 1 ? 'the last reply' : `reply ${back} from the end` });
  },
};
