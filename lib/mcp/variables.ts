import { KiwiError } from '../base/errors.ts';

const BRACED = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;
const BRACED_OR_BARE = new RegExp(`${BRACED.source}|\\$([A-Za-z_]\\w*)|\\$\\$`, 'g');
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL|COOKIE|(^|_)PAT$/i;
/** A shorter value would be found all over unrelated text. */
const MIN_HIDDEN_LENGTH = 6;

/** Fills environment variables into settings, and remembers the values so as to keep them out of what is shown. */
export class Variables {
  private readonly used = new Map<string, string>();

  /** `bare` also takes `$VAR`, and `$$` for a dollar sign. */
  constructor(private readonly bare = false) {}

  /** Expands every string in a JSON value. A KiwiError names a variable that is not set. */
  expand<Value>(value: Value): Value {
    return JSON.parse(JSON.stringify(value), (_key, inner) =>
      typeof inner === 'string' ? this.expandText(inner) : inner,
    );
  }

  /** Puts `$VAR` back in place of each value. */
  hide(text: string, which: 'all' | 'secrets' = 'all'): string {
    let hidden = text;
    for (const [name, value] of this.used)
      if (value.length >= MIN_HIDDEN_LENGTH && (which === 'all' || SECRET_NAME.test(name)))
        for (const spelling of [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)])
          hidden = hidden.replaceAll(spelling, () => `$${name}`);
    return hidden;
  }

  private expandText(text: string): string {
    return text.replace(this.bare ? BRACED_OR_BARE : BRACED, (whole, braced, fallback, bare) => {
      if (whole === '$$') return '$';
      const name: string = braced ?? bare;
      const value = process.env[name];
      if (!value && fallback !== undefined) return fallback;
      if (value === undefined) throw new KiwiError(`the environment variable ${name} is not set`);
      this.used.set(name, value);
      return value;
    });
  }
}
