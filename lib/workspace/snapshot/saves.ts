/** One write of a file by the editor, with what the disk held on each side of it. */
export interface Save {
  path: string;
  /** The file's ctime afterwards, in milliseconds. */
  time: number;
  /** Absent if there was no such file, or if it is not known. */
  before?: Buffer;
  isNew?: boolean;
  after: Buffer;
}

export interface Saves {
  watch(on: boolean): void;
  /** Oldest first, since the watch began. */
  list(): Promise<Save[]>;
}
