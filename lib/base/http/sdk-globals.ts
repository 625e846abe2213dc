// Merely naming Node's global Headers or FormData loads all of its built-in fetch: about 25 ms and 7 MB.
// The bundle gives the model SDKs these in their place.

/** Values are checked when node:http or undici sends them. */
export class Headers extends Map<string, string> {
  constructor(init: Iterable<string[]> | Record<string, unknown> = []) {
    super();
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init))
      this.append(String(name), String(value));
  }

  append(name: string, value: string): void {
    this.set(name, this.has(name) ? `${this.get(name)}, ${value}` : value);
  }

  override set(name: string, value: string): this {
    return super.set(name.toLowerCase(), String(value).trim());
  }

  // @ts-expect-error: a missing header is null, where a Map has undefined.
  override get(name: string): string | null {
    return super.get(name.toLowerCase()) ?? null;
  }

  override has(name: string): boolean {
    return super.has(name.toLowerCase());
  }

  override delete(name: string): boolean {
    return super.delete(name.toLowerCase());
  }
}

/** Kiwi uploads no forms: the SDKs only ask whether a body is one. */
export class FormData {}

/** Node's own loads perf_hooks. The SDKs only time a request. */
export const performance = { now: (): number => process.uptime() * 1000 };
