import { NAMED_MENTIONS } from '../agent/context/editor-mentions.ts';
import { unlessAborted } from '../base/abort.ts';
import { KiwiError } from '../base/errors.ts';
import { dollars, inputTokens, percent, shortNumber } from '../core/meters.ts';
import type { SlashCommand } from './command.ts';

export const help: SlashCommand = {
  name: 'help',
  summary: 'List the commands and mentions',
  run(_args, { commands, say }) {
    const mentions = ['path', 'path:10-20', ...Object.keys(NAMED_MENTIONS)].map((name) => `\`@${name}\``);
    say(
      [
        ...commands.map(({ name, usage, summary }) => `- \`/${name}${usage ? ` ${usage}` : ''}\` ${summary}`),
        '',
        `Mention ${mentions.join(', ')}, or an image's path. A prompt sent during a turn steers it.`,
      ].join('\n'),
    );
  },
};

export const cost: SlashCommand = {
  name: 'cost',
  summary: 'Show tokens, cache hits, context and cost',
  run(_args, { conversation, say }) {
    const { usage, context, model } = conversation.status();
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

export const contextCommand: SlashCommand = {
  name: 'context',
  summary: 'Show what is in the context, and what was found and left out',
  async run(_args, context) {
    const { contextReport } = await import('./context-report.ts');
    context.say(await contextReport(context));
  },
};

export const compactCommand: SlashCommand = {
  name: 'compact',
  usage: '[what to keep]',
  summary: 'Summarise the conversation to free context',
  needsIdle: () => true,
  async run(focus, { conversation, signal, say, prompt }) {
    const { backend, record } = conversation;
    if (backend.start) await unlessAborted(backend.start(), signal);
    if (backend.commands?.some(({ name }) => name === 'compact'))
      return prompt(`/compact ${focus}`.trim(), { isOwnCommand: true });
    if (!backend.compact) throw new KiwiError('This agent compacts its own context, and Kiwi cannot.');
    const shrank = record.turns.length > 0 && (await backend.compact(focus, signal));
    if (!shrank) say('The conversation is too short to compact.');
  },
};
