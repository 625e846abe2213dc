import { compact } from '../agent/compaction.ts';
import { NAMED_MENTIONS } from '../agent/context/editor-mentions.ts';
import { dollars, inputTokens, percent, shortNumber } from '../core/meters.ts';
import type { CoreCommand } from './context.ts';

export const help: CoreCommand = {
  name: 'help',
  summary: 'List the commands and mentions',
  run(_args, { commands, say }) {
    const attach = { name: 'attach', usage: '[ID]', summary: 'Join another running conversation' };
    const mentions = ['path', 'path:10-20', ...Object.keys(NAMED_MENTIONS)].map((name) => `\`@${name}\``);
    say(
      [
        ...[...commands, attach].map(
          ({ name, usage, summary }) => `- \`/${name}${usage ? ` ${usage}` : ''}\` ${summary}`,
        ),
        '',
        `Mention ${mentions.join(', ')}, or an image's path. A prompt sent during a turn steers it.`,
      ].join('\n'),
    );
  },
};

export const cost: CoreCommand = {
  name: 'cost',
  summary: 'Show tokens, cache hits, context and cost',
  run(_args, { host, say }) {
    const { usage, context, model } = host.status();
    say(
      [
        `- Input: ${shortNumber(inputTokens(usage))} tokens, ${percent(usage.cacheRead, inputTokens(usage))} from the cache`,
        `- Output: ${shortNumber(usage.output)} tokens`,
        `- Context: ${shortNumber(context.used)} of ${shortNumber(context.window)} (${percent(context.used, context.window)})`,
        usage.cost === undefined
          ? `- Cost: ${inputTokens(usage) ? `the price of ${model} is not known` : 'nothing yet'}`
          : `- Cost: about ${dollars(usage.cost)}, at list prices`,
      ].join('\n'),
    );
  },
};

export const compactCommand: CoreCommand = {
  name: 'compact',
  usage: '[what to keep]',
  summary: 'Summarise the conversation to free context',
  needsIdle: () => true,
  async run(focus, { host, running, signal, say }) {
    const shrank = host.conversation.turns.length > 0 && (await compact(running.agent, signal, { focus }));
    if (!shrank) say('The conversation is too short to compact.');
  },
};

export const exit: CoreCommand = {
  name: 'exit',
  summary: 'Leave Kiwi',
  run: (_args, context) => context.exit(),
};
