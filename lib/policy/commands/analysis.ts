/** One command of a line. */
export interface Part {
  /** As typed, without its redirects. */
  text: string;
  /** Spellings that an allow rule may match: they all run the same thing with the same rights. */
  allowedAs: string[];
  /** Further spellings that a deny rule may match, such as the command behind `sudo`. */
  deniedAs: string[];
  readOnly: boolean;
  /** Why `work` asks about it, as in "it force-pushes". */
  risk?: string;
  /** It only steers the shell, as `cd` does, and needs no rule. */
  free?: boolean;
  /** The expression that `A` offers. Absent where none would be narrow. */
  rule?: string;
  awsService?: string;
}

export interface FileUse {
  access: 'read' | 'write';
  /** Absolute, with `..` left in. Absent when it is known only once the line runs. */
  path?: string;
  text: string;
  /**
   * `named`: by a redirect or a read-only command. `listed`: only its name or size is shown. `fed`: xargs
   * supplies it. `found`: a listing of judged folders supplies it. `operand`: given to a command that is judged as one that writes anyway.
   */
  how: 'named' | 'listed' | 'fed' | 'found' | 'operand';
  /** It is a folder of which the command reads every file, or every one that git tracks. */
  sweep?: 'all' | 'tracked';
}

export interface Analysis {
  /** Why the line never runs, as a sentence without its full stop. */
  blocked?: string;
  parts: Part[];
  files: FileUse[];
}
