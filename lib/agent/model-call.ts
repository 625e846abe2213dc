import { shortNumber } from '../core/meters.ts';
import type { Frame } from '../history/format.ts';
import { costOf, isClaude, outputLimit } from '../models/catalog.ts';
import { chosenModel, endpointOf } from '../models/choice.ts';
import { askContextSize } from '../models/context-size.ts';
import type { Message, Reply, StreamOptions } from '../models/model.ts';
import { providerFor } from '../models/provider.ts';
import type { Agent } from './agent.ts';

/** Kiwi's instructions and tools would take half of less than this. */
const LEAST_CONTEXT = 8000;

/** Beside a request, which never waits for it. */
async function learnContextSize(agent: Agent): Promise<void> {
  const choice = chosenModel(agent.settings);
  if (choice.contextWindow || isClaude(choice.model)) return;
  const tokens = await askContextSize(choice, endpointOf(agent.settings).apiKey);
  if (!tokens) return;
  if (tokens < LEAST_CONTEXT)
    agent.conversation.warn(
      `The server gives ${choice.model} a context of only ${shortNumber(tokens)} tokens, and may drop what does not fit. ` +
        "Raise it to 32k or more: OLLAMA_CONTEXT_LENGTH, llama.cpp's --ctx-size, or LM Studio's Context Length.",
    );
  agent.conversation.refresh();
}

/** One request, whose cost goes to the conversation. */
export async function callModel(
  agent: Agent,
  { system, tools }: Frame,
  messages: Message[],
  options: StreamOptions,
): Promise<Reply> {
  const { settings, conversation } = agent;
  const choice = chosenModel(settings);
  const { model, effort } = choice;
  const provider = await providerFor(settings);
  const request = { model, effort, system, tools, messages, maxTokens: outputLimit(settings) };
  const replied = provider.stream(request, options);
  void learnContextSize(agent);
  const reply = await replied;
  void learnContextSize(agent);
  conversation.record.addUsage({ cost: costOf(settings, reply.usage), ...reply.usage });
  return reply;
}
