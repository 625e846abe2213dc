// The kinds of value that a setting can have.
import * as z from 'zod/mini';
import { HOST_RULE } from '../base/http/hosts.ts';
import { denialFault, ruleFault } from './settings-regex.ts';

export interface About {
  description: string;
  /** Completes "must be ...". */
  expected: string;
  choices?: string[];
}

export const about = z.registry<About>();

function field<Schema extends z.ZodMiniType>(schema: Schema, meta: About): Schema {
  about.add<z.ZodMiniType>(schema, meta);
  return schema;
}

interface Kind<T> {
  schema: z.ZodMiniType<T>;
  expected: string;
  choices?: string[];
}

/** A setting that always has a value. */
export function setting<T>(
  { schema, ...kind }: Kind<T>,
  value: NoInfer<T>,
  description: string,
): z.ZodMiniType<T> {
  return field(z._default(schema, () => value as never) as z.ZodMiniType<T>, { ...kind, description });
}

export function optional<T>(
  { schema, ...kind }: Kind<T>,
  description: string,
): z.ZodMiniOptional<z.ZodMiniType<T>> {
  return field(z.optional(schema), { ...kind, description });
}

/** A check whose own words go into the error. */
function withoutFault(faultOf: (value: string) => string | undefined): z.core.$ZodCheck<string> {
  return z.check<string>(({ value, issues }) => {
    const fault = faultOf(value);
    if (fault) issues.push({ code: 'custom', input: value, params: { fault } });
  });
}

/** Pasted from a web page, such a character makes a rule look right and match nothing. */
function invisibleFault(entry: string): string | undefined {
  const code = /[\u00a0\u200b\u202f\u2060\ufeff]/.exec(entry)?.[0].charCodeAt(0).toString(16);
  return (
    code &&
    `it has the invisible character U+${code.toUpperCase().padStart(4, '0')}: retype it, or use a wildcard`
  );
}

export function list({ schema, expected }: Kind<string>, description: string): z.ZodMiniType<string[]> {
  return setting(
    { schema: z.array(schema.check(withoutFault(invisibleFault))), expected: `a list of ${expected}` },
    [],
    description,
  );
}

export function oneOf<const T extends string>(choices: readonly T[]): Kind<T> {
  const expected = `one of ${choices.map((choice) => `"${choice}"`).join(', ')}`;
  return { schema: z.enum(choices) as z.ZodMiniType<T>, expected, choices: [...choices] };
}

export function wholeNumber(least: number): Kind<number> {
  return { schema: z.int().check(z.gte(least)), expected: `a whole number, ${least} or more` };
}

/** Spaces around a value are a slip, which in a deny rule would make it match nothing. */
const trimmed = z.string().check(z.trim(), z.minLength(1));

export const flag: Kind<boolean> = {
  schema: z.boolean(),
  expected: 'true or false',
  choices: ['true', 'false'],
};

export const text: Kind<string> = { schema: trimmed, expected: 'text' };

export const seconds: Kind<number> = {
  schema: z.number().check(z.gt(0), z.lte(86_400)),
  expected: 'a number of seconds, above 0 and up to 86400',
};

export const url: Kind<string> = {
  schema: trimmed.check(
    z.regex(/^https?:\/\/\S+$/),
    z.refine((value) => URL.canParse(value)),
  ),
  expected: 'a URL that starts with http:// or https://',
};

export const names: Kind<string> = {
  schema: trimmed.check(z.regex(/^([^,]|\{[^}]*\})+$/)),
  expected: 'names, each in its own quotes',
};

export const paths: Kind<string> = { schema: trimmed, expected: 'paths or globs' };

export const hosts: Kind<string> = {
  schema: trimmed.check(z.regex(/^[^\s/,*]+:\d+$/)),
  expected: 'exact "host:port" pairs',
};

export const hostRules: Kind<string> = {
  schema: trimmed.check(z.regex(HOST_RULE)),
  expected: 'hosts without a scheme, such as "pypi.org", "*.crates.io" or "localhost:5432"',
};

export const services: Kind<string> = {
  schema: trimmed.check(z.regex(/^[A-Za-z\d*?-]+$/)),
  expected: 'services as the AWS CLI names them, such as "s3"',
};

export const expressions: Kind<string> = {
  schema: z.string().check(z.minLength(1), withoutFault(ruleFault)),
  expected: 'regular expressions',
};

export const denials: Kind<string> = {
  schema: z.string().check(z.minLength(1), withoutFault(denialFault)),
  expected: 'regular expressions or globs',
};
