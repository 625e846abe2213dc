import type { Frame } from '../history/format.ts';
import { costOf, outputLimit } from '../models/catalog.ts';
import type { Message, Reply, StreamOptions } from '../models/model.ts';
import { providerFor } from '../models/provider.ts';
import type { Agent } from './agent.ts';

/** One request, whose cost goes to the conversation. */
export async function callModel(
  agent: Agent,
  frame: Frame,
  messages: Message[],
  options: StreamOptions,
): Promise<Reply> {
  const { settings, conversation } = agent;
  const { model, effort } = settings;
  const provider = await providerFor(settings);
  const request = {
    model,
    effort,
    system: frame.system,
    tools: frame.tools,
    messages,
    maxTokens: outputLimit(settings),
  };
  const reply = await provider.stream(request, options);
  conversation.record.addUsage({ ...reply.usage, cost: costOf(model, reply.usage) });
  return reply;
}
