// What the user has set up. No model or search service is contacted.
import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { mayWrite } from '../base/files.ts';
import { configPath, dataPath, statePath } from '../base/folders.ts';
import { displayPath, type ProjectDirs } from '../base/project-dirs.ts';
import type { AgentFile } from '../config/agents.ts';
import { credentialsPath, readKey } from '../config/credentials.ts';
import { configFile, SettingsStore } from '../config/settings.ts';
import { defaultSettings, type Settings } from '../config/settings-schema.ts';
import { mcpFile } from '../mcp/config.ts';
import { chosenModel, endpointOf } from '../models/choice.ts';
import { hasModel, requireModel } from '../models/provider.ts';
import { Sandbox, sandboxFault } from '../process/sandbox/sandbox.ts';
import { error, type Finding, ok, warn } from './check.ts';

export interface Setup {
  /** The defaults, if the user's do not load. */
  settings: Settings;
  agent?: AgentFile;
  findings: Finding[];
}

export function loadSetup(dirs: ProjectDirs, options: { agent?: string; model?: string }): Setup {
  try {
    const store = new SettingsStore(dirs);
    const agent = options.agent ?? store.current.agent;
    if (agent) store.useAgent(store.agents.loadMain(agent));
    if (options.model) store.override('model', options.model);
    const warnings = [...store.warnings, ...(store.agent?.warnings ?? [])];
    const file = displayPath(dirs, configFile());
    const findings = warnings.length
      ? warnings.map((warning) => warn(warning, 'Correct or remove it; kiwi settings list shows the keys.'))
      : [ok(existsSync(configFile()) ? file : `the defaults (there is no ${file})`)];
    return { settings: store.current, agent: store.agent, findings };
  } catch (failure) {
    const remedy = 'Kiwi will not start until this is mended. The other checks use the defaults.';
    return { settings: defaultSettings(), findings: [error(messageOf(failure), remedy)] };
  }
}

export function lookAtModel(settings: Settings, agent?: AgentFile): Finding {
  if (agent?.acp) return ok(`the outside agent ${agent.name} (not started)`);
  if (!hasModel(settings))
    return error(
      chosenModel(settings).baseUrl
        ? `there is no key for ${settings.model}`
        : 'there is no key and no base URL',
      `Set ${endpointOf(settings).keyName ?? 'a key'}, or start kiwi and choose a model in /config.`,
    );
  requireModel(settings);
  const { apiKey, baseUrl } = endpointOf(settings);
  // The rest of a URL may hold a login.
  const where = new URL(baseUrl).origin;
  return ok(
    `${chosenModel(settings).model} at ${where}, ${apiKey ? 'with a' : 'with no'} key (not contacted)`,
  );
}

export function lookAtSearch(): Finding {
  if (readKey('EXA_API_KEY')) return ok('Exa, with EXA_API_KEY (not contacted)');
  if (readKey('JINA_API_KEY')) return ok('Jina, with JINA_API_KEY (not contacted)');
  return ok('DuckDuckGo, which needs no key but may block; EXA_API_KEY or JINA_API_KEY is steadier');
}

export async function lookAtSandbox({ sandbox }: Settings, dirs: ProjectDirs): Promise<Finding> {
  const fault = await sandboxFault(dirs);
  if (!fault) {
    const trial = new Sandbox(dirs);
    const autoFault = await trial.prepare().finally(() => trial.close());
    return autoFault
      ? warn('bubblewrap confines plan and explore, but auto has to ask before commands here.', autoFault)
      : ok(`bubblewrap confines ${sandbox === 'workspace' ? 'every command' : 'auto, plan and explore'}`);
  }
  const install = 'On Linux, install bubblewrap and let it use user namespaces';
  return sandbox === 'workspace'
    ? error(
        `${fault} With sandbox set to workspace, no command runs.`,
        `${install}; or run: kiwi settings unset sandbox`,
      )
    : warn(
        `${fault} Only the rules hold commands in plan and explore, and auto asks before commands.`,
        `${install}.`,
      );
}

const isWritable = (folder: string): boolean =>
  existsSync(folder) ? mayWrite(`${folder}/`) : isWritable(dirname(folder));

export function lookAtFiles(dirs: ProjectDirs): Finding[] {
  const shown = (path: string): string => displayPath(dirs, path);
  const findings = [
    ...[dataPath(), statePath()]
      .filter((folder) => !isWritable(folder))
      .map((folder) => error(`${shown(folder)} cannot be written`, 'Make it a folder of your own.')),
    ...[credentialsPath(), mcpFile()]
      .filter((file) => existsSync(file) && statSync(file).mode & 0o044)
      .map((file) =>
        warn(`${shown(file)} may hold keys, and others can read it`, `Run: chmod 600 ${shown(file)}`),
      ),
  ];
  return findings.length ? findings : [ok([configPath(), dataPath(), statePath()].map(shown).join(', '))];
}
