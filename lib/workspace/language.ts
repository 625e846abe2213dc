/** The editor's language servers. */
export interface Language {
  readonly name: string;
}
