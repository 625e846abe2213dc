import { shortNumber } from '../core/meters.ts';
import type { Frame } from '../history/format.ts';
import { costOf, isClaude, outputLimit } from '../models/catalog.ts';
import { chosenModel, endpointOf } from '../models/choice.ts';
import { askContextSize, servedContext } from '../models/context-size.ts';
import type { Message, Reply, StreamOptions } from '../models/model.ts';
import { providerFor } from '../models/provider.ts';
import type { Agent } from './agent.ts';
import { isOver } from './prompts.ts';

/** Kiwi's instructions and tools would take half of less than this. */
const LEAST_CONTEXT = 8000;
/** What Ollama and LM Studio give by default. */
const SMALLEST_SERVED = 4096;

/** No request waits for this before it is sent. */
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

/** Ollama and LM Studio drop what does not fit, and answer as though they had read it. */
function warnIfCut(agent: Agent): void {
  const { tokens } = agent.history;
  const limit = servedContext(chosenModel(agent.settings));
  if (limit && isOver(tokens, limit))
    agent.conversation.warn(
      `The server took a request of about ${shortNumber(tokens)} tokens into a context of ${shortNumber(limit)}. The model has not seen all of it, and may have missed some of your words.`,
    );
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
  const learned = learnContextSize(agent);
  if (isOver(agent.history.tokens, SMALLEST_SERVED)) await learned;
  warnIfCut(agent);
  conversation.record.addUsage({ cost: costOf(settings, reply.usage), ...reply.usage });
  return reply;
}
