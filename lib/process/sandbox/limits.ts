import type { Endpoint } from '../../base/http/hosts.ts';

/** What the rules add to the sandbox of `auto` mode, for one command. Paths are absolute. */
export interface Limits {
  /** Files and folders that cannot be read. */
  hidden: string[];
  /** Places that can be read even inside a hidden folder. */
  readable: string[];
  /** Places in the project that cannot be changed, nor be made if they are missing. */
  readOnly: string[];
  allowedHosts: readonly string[];
  /** Resolves if the command may connect there, asking the user if need be. Else its error says why not. */
  permit(endpoint: Endpoint, signal: AbortSignal): Promise<void>;
}

export interface Confinement {
  /** For `plan` and `explore`, where bubblewrap works. */
  readOnly: boolean;
  /** For the setting `"sandbox": "workspace"`, which refuses to run without bubblewrap. */
  workspace: boolean;
  /** For `auto` mode. */
  auto?: () => Limits;
}
