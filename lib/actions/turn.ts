/** What holds for one turn. Subagents that the turn waits for share it. */
export interface Turn {
  signal: AbortSignal;
  /** The user answered `a`. */
  asWork?: boolean;
  /** Once the user has been asked about unsaved buffers: those that they agreed to save. */
  savable?: string[];
}
