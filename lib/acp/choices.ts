// An outside agent's modes and models. Gemini CLI has them in the protocol's older form.
import type { NewSessionResponse, SessionConfigOption } from '@agentclientprotocol/sdk';
import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import type { OwnModel } from '../core/backend.ts';

/** In these, Claude Code, Gemini CLI and Codex ask the client before they change anything. */
const ASKING_MODES = ['default', 'read-only'];

interface Offered extends Pick<NewSessionResponse, 'modes' | 'configOptions'> {
  models?: { currentModelId: string; availableModels: { modelId: string; name: string }[] };
}

function selectOf(options: SessionConfigOption[] | null | undefined, category: string) {
  const option = options?.find((each) => each.category === category);
  if (option?.type !== 'select') return undefined;
  const values = option.options.flatMap((each) => ('group' in each ? each.options : each));
  return { id: option.id, current: option.currentValue, values };
}

export class Choices {
  mode?: string;
  model?: string;
  models: OwnModel[] = [];
  private askingMode?: string;
  private modelOption?: string;

  constructor(private readonly request: (method: string, params: object) => Promise<unknown>) {}

  learn({ modes, models, configOptions }: Offered): void {
    const [mode, model] = [selectOf(configOptions, 'mode'), selectOf(configOptions, 'model')];
    const modeIds = modes?.availableModes.map(({ id }) => id) ?? mode?.values.map(({ value }) => value);
    this.askingMode = modeIds?.find((id) => ASKING_MODES.includes(id)) ?? this.askingMode;
    this.mode = modes?.currentModeId ?? mode?.current ?? this.mode;
    this.modelOption = model?.id ?? this.modelOption;
    this.model = model?.current ?? models?.currentModelId ?? this.model;
    this.models =
      model?.values.map(({ value, name }) => ({ id: value, name })) ??
      models?.availableModels.map(({ modelId, name }) => ({ id: modelId, name })) ??
      this.models;
  }

  /** It may stay in a plan mode that it chose, which changes nothing. */
  async makeItAsk(): Promise<void> {
    const { askingMode: modeId, mode: before } = this;
    if (!modeId || before === modeId || before === 'plan') return;
    this.mode = modeId;
    await this.request('session/set_mode', { modeId }).catch((error: unknown) => {
      this.mode = before;
      throw error;
    });
  }

  async useModel(id: string): Promise<void> {
    if (id === this.model) return;
    if (!this.models.length) throw new KiwiError('This agent offers no choice of model.');
    await (this.modelOption
      ? this.request('session/set_config_option', { configId: this.modelOption, value: id })
      : this.request('session/set_model', { modelId: id })
    ).catch((error: KiwiError) => {
      throw new KiwiError(`The model "${oneLine(id)}" cannot be used. /model lists them. ${error.message}`);
    });
    this.model = id;
  }
}
