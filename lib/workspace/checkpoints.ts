/** What Kiwi changed in one conversation, turn by turn. Touches no disk until the first change. */
export declare class Checkpoints {
  constructor(conversation: string);
}

/** At start: restores files whose write a crash cut short, prunes old checkpoints, and returns what to tell the user. */
export declare function recoverCheckpoints(): Promise<string[]>;
