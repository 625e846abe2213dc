// The commands that change how this run works.

import { withoutSandbox } from '../actions/sandbox.ts';
import { unlessAborted } from '../base/abort.ts';
import { KiwiError, messageOf } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { askForTrust } from '../core/trust.ts';
import { KNOWN_MODELS } from '../models/catalog.ts';
import { chosenModel, urlOf } from '../models/choice.ts';
import { hasModel, missingKey, providerFor } from '../models/provider.ts';
import { namesTool } from '../policy/gate.ts';
import { MODES, type Mode } from '../protocol/messages.ts';
import { mcpTools } from '../tools/extensions/mcp-tools.ts';
import { builtInTools } from '../tools/index.ts';
import { namesOf, type Services, type Tool } from '../tools/tool.ts';
import type { CommandContext, SlashCommand } from './command.ts';

const MODE_DETAILS: Record<Mode, string> = {
  plan: 'reads and proposes; changes nothing',
  ask: 'asks before each change and command',
  auto: 'changes the project, and runs commands in a sandbox',
  work: 'changes the project and runs commands unasked',
};
const LIST_TIMEOUT_MS = 10_000;
const current = (yes: boolean): string | undefined => (yes ? 'in use' : undefined);

/** The last question of the first run. Unlike /mode, it saves the answer. */
export async function askStartingMode({ settings, ask, jobs, say }: CommandContext): Promise<void> {
  if (settings.saved('mode') || settings.overrides.mode) return;
  const options = (['auto', 'ask', 'work'] as const).map((value) => ({
    label: value === 'auto' ? 'auto (recommended)' : value,
    detail: MODE_DETAILS[value],
    value,
  }));
  const chosen = await ask.choose('How much may Kiwi do without asking?', options);
  if (!chosen) return;
  settings.save('mode', chosen);
  const fault = chosen === 'auto' && (await jobs.sandbox.prepare());
  say(`Mode **${chosen}**. Shift-Tab changes it for a run.`);
  if (fault) say(withoutSandbox(fault));
}

export const mode: SlashCommand = {
  name: 'mode',
  usage: '[plan|ask|auto|work|next]',
  summary: 'Choose what Kiwi may do unasked',
  complete: (words) => (words.length ? [] : [...MODES]),
  async run(args, { settings, ask, say }) {
    const now = settings.current.mode;
    const options = MODES.map((value) => ({
      label: value,
      detail: MODE_DETAILS[value] + (value === now ? ' (in use)' : ''),
      value,
    }));
    const wanted =
      args === 'next'
        ? MODES[(MODES.indexOf(now) + 1) % MODES.length]
        : args || (await ask.choose('Mode', options));
    const chosen = MODES.find((candidate) => candidate === (wanted ?? now));
    if (!chosen) throw new KiwiError(`There is no mode "${oneLine(args, 40)}". Use plan, ask, auto or work.`);
    if (wanted) settings.override('mode', chosen);
    // Someone whose key is in the environment was never asked which mode to start in.
    const keep =
      chosen === 'auto' && !settings.saved('mode') ? ' `/config mode auto` starts Kiwi in it.' : '';
    if (args !== 'next') say(`Mode **${chosen}**: ${MODE_DETAILS[chosen]}.${keep}`);
  },
};

/** The names in `models`, then what the default server has. */
async function pickModel({ settings, ask, say, signal }: CommandContext): Promise<string | undefined> {
  const { model: inUse, models: named, provider } = settings.current;
  const onDefault = { ...settings.current, models: {} };
  let listed = provider === 'anthropic' ? KNOWN_MODELS : [];
  try {
    const timeout = AbortSignal.any([signal, AbortSignal.timeout(LIST_TIMEOUT_MS)]);
    const onlyNamed = Object.keys(named).length && !hasModel(onDefault);
    listed = onlyNamed ? [] : await (await providerFor(onDefault)).listModels(timeout);
  } catch (error) {
    signal.throwIfAborted();
    say(`The server did not list its models. ${messageOf(error)}`);
  }
  const ids = [...new Set([inUse, ...Object.keys(named), ...listed])];
  if (!ask.available) say(ids.map((id) => `- ${id}`).join('\n'));
  const options = ids.map((label) => {
    const choice = chosenModel({ ...settings.current, model: label });
    const where = Object.hasOwn(named, label) && `${choice.model} at ${URL.parse(urlOf(choice))?.host}`;
    return { label, detail: [where, current(label === inUse)].filter(Boolean).join(', ') || undefined };
  });
  const answer = await ask.pick({ title: 'Model', options, custom: true });
  return answer?.text?.trim() || ids[answer?.picked?.[0] ?? -1];
}

/** An outside agent has models of its own. */
async function useOwnModel(typed: string, { conversation, ask, say, signal }: CommandContext): Promise<void> {
  const { backend } = conversation;
  const models = await unlessAborted(Promise.resolve(backend.listModels?.() ?? []), signal);
  if (!models.length) throw new KiwiError('This agent offers no choice of model.');
  if (!typed && !ask.available) say(models.map(({ id }) => `- ${id}`).join('\n'));
  const options = models.map(({ id, name }) => ({
    label: id,
    detail: current(id === backend.model) ?? name,
    value: id,
  }));
  const id = typed || (await ask.choose('Model', options));
  if (!id) return;
  await backend.useModel?.(id);
  say(`Model **${id}**, for this run.`);
}

export const model: SlashCommand = {
  name: 'model',
  usage: '[NAME]',
  summary: 'List the models, or switch for this run',
  complete: (words, { settings }) =>
    words.length || settings.agent?.acp
      ? []
      : [
          ...Object.keys(settings.current.models),
          ...(settings.current.provider === 'anthropic' ? KNOWN_MODELS : []),
        ],
  async run(args, context) {
    const { conversation, settings, say } = context;
    if (conversation.backend.useModel) return useOwnModel(args, context);
    // A name that was just added to the file would otherwise go to the default server as an id.
    settings.reread('models');
    const id = args || (await pickModel(context));
    if (!id) return;
    settings.override('model', id);
    const advice = missingKey(settings.current) ?? '`/config model` sets the default.';
    say(`Model **${id}**, for this run. ${advice}`);
  },
};

export const agent: SlashCommand = {
  name: 'agent',
  usage: '[NAME|FILE|default]',
  summary: 'Switch to an agent file, or to an outside agent',
  needsIdle: () => true,
  complete: (words, { settings }) =>
    words.length ? [] : ['default', ...settings.agents.choices().map(({ name }) => name)],
  async run(args, { conversation, settings, ask, say, signal }) {
    const agents = [
      { name: 'default', description: 'Kiwi with no agent file' },
      ...settings.agents.choices(),
    ];
    const options = agents.map(({ name, description }) => ({
      label: name,
      detail: current(name === (settings.agent?.name ?? 'default')) ?? description,
      value: name,
    }));
    if (!args && !ask.available) say(agents.map(({ name }) => `- ${name}`).join('\n'));
    const name = args || (await ask.choose('Agent', options));
    if (!name) return;
    await conversation.useAgent(name === 'default' ? undefined : settings.agents.loadMain(name));
    say(`Agent **${settings.agent?.name ?? 'default'}**.`);
    if (!conversation.backend.start) return;
    if (ask.available) await askForTrust(conversation, signal, true);
    await unlessAborted(conversation.backend.start(), signal);
  },
};

const allTools = ({ mcp }: Services): Tool[] => [...builtInTools, ...mcpTools(mcp)];

function listTools(context: CommandContext): string {
  const { isOn } = context.conversation.actions;
  const names = (tools: Tool[]): string => tools.map(({ name }) => `\`${name}\``).join(', ') || 'none';
  const all = allTools(context);
  const on = names(all.filter((tool) => isOn(namesOf(tool))));
  return `**On:** ${on}\n\n**Off:** ${names(all.filter((tool) => !isOn(namesOf(tool))))}\n\n\`/tools off NAME\` and \`/tools on NAME\` switch one for this run.`;
}

export const tools: SlashCommand = {
  name: 'tools',
  usage: '[on|off NAME...]',
  summary: 'List the tools, or switch one off for this run',
  complete: (words, services) => (words.length ? allTools(services).map(({ name }) => name) : ['on', 'off']),
  run(args, context) {
    if (!args) return void context.say(listTools(context));
    const [verb, ...patterns] = args.split(/[\s,]+/);
    if ((verb !== 'on' && verb !== 'off') || !patterns.length)
      throw new KiwiError('Use /tools off NAME or /tools on NAME.');
    const chosen = patterns.flatMap((pattern) => {
      const matches = allTools(context).filter((tool) => namesTool(pattern, namesOf(tool)));
      if (!matches.length)
        throw new KiwiError(`There is no tool "${oneLine(pattern, 60)}". /tools lists them.`);
      return matches;
    });
    for (const { name } of chosen)
      context.conversation.project.switchedOff[verb === 'off' ? 'add' : 'delete'](name);
    const barred = chosen.filter(
      (tool) => verb === 'on' && !context.conversation.actions.isOn(namesOf(tool)),
    );
    if (barred.length)
      throw new KiwiError(
        `The agent file's "tools" leaves out ${barred.map(({ name }) => name).join(', ')}. Add it there, or use /agent.`,
      );
    const names = oneLine([...new Set(chosen.map(({ name }) => name))].join(', '), 1000);
    context.tell(`The user switched ${verb} these tools: ${names}`);
    context.say(`Switched ${verb} for this run: \`${names}\``);
  },
};
