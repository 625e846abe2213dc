import { KiwiError } from '../base/errors.ts';

const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}|\$([A-Za-z_]\w*)|\$\$/g;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL|COOKIE|(^|_)PAT$/i;
/** A shorter value would be found all over unrelated text. */
const MIN_HIDDEN_LENGTH = 6;

/** A JSON value with every string in it changed. */
export function mapStrings<Value>(value: Value, change: (text: string) => string): Value {
  if (value === undefined) return value;
  return JSON.parse(JSON.stringify(value), (_key, inner) =>
    typeof inner === 'string' ? change(inner) : inner,
  );
}

/** Fills environment variables into settings, and remembers the values so as to keep them out of what is shown. */
export class Variables {
  private readonly used = new Map<string, string>();

  /** Expands `$VAR`, `${VAR}` and `$$` in every string of a JSON value. */
  expand<Value>(value: Value): Value {
    return mapStrings(value, (text) =>
      text.replace(VARIABLE, (whole, braced, fallback, bare) =>
        whole === '$$' ? '$' : this.use(braced ?? bare, process.env[braced ?? bare], fallback),
      ),
    );
  }

  /** What the variable with this value stands for. A KiwiError names one that is not set. */
  use(name: string, value: string | undefined, fallback?: string): string {
    if (!value && fallback !== undefined) return fallback;
    if (value === undefined) throw new KiwiError(`the environment variable ${name} is not set`);
    this.used.set(name, value);
    return value;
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
}
