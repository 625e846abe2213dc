/** Parses a JSON file that may have comments, trailing commas, a BOM and CRLF. Undefined if missing; UsageError if broken. */
export declare function readJsonFile(path: string): unknown;

/** Sets (undefined: removes) one key, keeping comments, symlinks and the rest. Never overwrites a file that does not parse. */
export declare function editJsonFile(path: string, key: string[], value: unknown, mode?: number): void;
