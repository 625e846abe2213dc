// A server's questions to the user, put as Kiwi's own.
import * as z from 'zod/mini';
import { oneLine } from '../base/text/clip.ts';
import { fenced } from '../base/text/markdown.ts';
import { isRecord } from '../config/json-file.ts';
import { openInBrowser } from '../process/browser.ts';
import type { Asker } from '../protocol/asker.ts';
import type { Elicited, FieldValue, Json } from './connection/dialect.ts';

/** Whom a server's questions reach. */
export interface Respondent {
  ask: Asker;
  /** Shows Markdown in the transcript. */
  say(markdown: string): void;
}

interface Field {
  key: string;
  label: string;
  schema: Json;
  required: boolean;
  choices?: { label: string; value: string | boolean }[];
  value?: FieldValue;
}

/** What fits in a question's title. */
const SHORT_MESSAGE = 60;

function choicesOf(schema: Json): Field['choices'] {
  if (schema.type === 'boolean')
    return [true, false].map((value) => ({ label: value ? 'Yes' : 'No', value }));
  const { enum: values, enumNames, oneOf, anyOf = oneOf } = isRecord(schema.items) ? schema.items : schema;
  if (Array.isArray(anyOf))
    return anyOf.map((form) => ({ label: form.title ?? form.const, value: form.const }));
  if (!Array.isArray(values)) return undefined;
  return values.map((value, at) => ({ label: (enumNames as string[] | undefined)?.[at] ?? value, value }));
}

function fieldsOf({
  properties = {},
  required = [],
}: {
  properties?: Record<string, Json>;
  required?: string[];
}): Field[] {
  return Object.entries(properties).map(([key, schema]) => ({
    key,
    label: String(schema.title ?? key),
    schema,
    required: required.includes(key),
    choices: choicesOf(schema),
    value: schema.default as FieldValue | undefined,
  }));
}

/** What the answer must be, if it is not. */
function faultIn(value: FieldValue, schema: Json): string | undefined {
  const within = (size: number, least: unknown, most: unknown, unit: string): string | undefined => {
    if (size < Number(least)) return `at least ${least}${unit}`;
    return size > Number(most) ? `at most ${most}${unit}` : undefined;
  };
  if (Array.isArray(value)) return within(value.length, schema.minItems, schema.maxItems, ' of these');
  if (typeof value === 'number') {
    if (schema.type === 'integer' && !Number.isInteger(value)) return 'a whole number';
    return Number.isFinite(value) ? within(value, schema.minimum, schema.maximum, '') : 'a number';
  }
  const formats: Record<string, [z.ZodMiniType, string]> = {
    email: [z.email(), 'an email address'],
    uri: [z.url(), 'a URL'],
    date: [z.iso.date(), 'a date like 2030-12-31'],
    'date-time': [z.iso.datetime({ offset: true }), 'a time like 2030-12-31T09:00:00Z'],
  };
  const [format, expected] = formats[String(schema.format)] ?? [];
  if (format && !format.safeParse(value).success) return expected;
  return within([...String(value)].length, schema.minLength, schema.maxLength, ' characters');
}

/** Asks until the answer fits. False if the user leaves the question. */
async function fillIn(field: Field, heading: string, ask: Asker, signal: AbortSignal): Promise<boolean> {
  const { schema, choices } = field;
  const question = `${field.label}${schema.description ? ` (${schema.description})` : ''}`;
  let title = `${heading} ${question}`;
  let typed: string | undefined = String(field.value ?? '');
  for (;;) {
    let value: FieldValue | undefined;
    if (choices) {
      const multiple = schema.type === 'array';
      const answer = await ask.pick({ title, options: choices, multiple }, signal);
      if (!answer) return false;
      const picked = (answer.picked ?? []).map((at) => choices[at]?.value);
      value = multiple ? (picked as string[]) : picked[0];
    } else {
      typed = await ask.input({ title, value: typed }, signal);
      if (typed === undefined) return false;
      if (typed.trim()) value = schema.type === 'string' ? typed : Number(typed);
    }
    const missing = field.required ? 'given' : undefined;
    const fault = value === undefined ? missing : faultIn(value, schema);
    if (!fault) {
      field.value = value;
      return true;
    }
    title = `It must be ${fault}: ${question}`;
  }
}

function rowOf(field: Field): { label: string; value: Field } {
  const values = [field.value ?? []].flat();
  const shown = values.map(
    (value) => field.choices?.find((choice) => choice.value === value)?.label ?? value,
  );
  return {
    label: `${field.label}: ${shown.join(', ') || (field.required ? '(needed)' : '(empty)')}`,
    value: field,
  };
}

/** Asks for what is needed, then shows the whole form, so that nothing is sent which the user has not seen. */
async function askForm(heading: string, fields: Field[], ask: Asker, signal: AbortSignal): Promise<Elicited> {
  const missing = (): Field[] => fields.filter(({ required, value }) => required && value === undefined);
  const fillMissing = async (): Promise<void> => {
    for (const field of missing()) if (!(await fillIn(field, heading, ask, signal))) return;
  };
  await fillMissing();
  for (;;) {
    const picked = await ask.choose<Field | 'accept' | 'decline'>(
      heading,
      [
        { label: fields.length ? 'Send these answers' : 'Accept', value: 'accept' },
        ...fields.map(rowOf),
        { label: 'Decline', value: 'decline' },
      ],
      signal,
    );
    if (picked === undefined || picked === 'decline') return { action: picked ?? 'cancel' };
    if (picked !== 'accept') await fillIn(picked, heading, ask, signal);
    else if (missing().length) await fillMissing();
    else {
      const given = fields.flatMap(({ key, value }) => (value === undefined ? [] : [[key, value]]));
      return { action: 'accept', content: Object.fromEntries(given) };
    }
  }
}

async function askToVisit(
  heading: string,
  address: string,
  { ask, say }: Respondent,
  signal: AbortSignal,
): Promise<Elicited> {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    say(`Declined, as this is not a web address:\n\n${fenced(address)}`);
    return { action: 'decline' };
  }
  const page = new URL(address);
  say(fenced(page.href));
  const options = [
    { label: 'Decline', value: 'decline' as const },
    { label: `Open ${page.host} in the browser`, detail: page.href, value: 'accept' as const },
  ];
  const action = (await ask.choose(heading, options, signal)) ?? 'cancel';
  if (action === 'accept' && !(await openInBrowser(page)))
    say('No browser could be opened. Open that address yourself.');
  return { action };
}

export async function elicit(
  server: string,
  params: Json,
  user: Respondent,
  signal: AbortSignal,
): Promise<Elicited> {
  const message = String(params.message ?? '').trim();
  const heading = `MCP server ${server} asks: ${oneLine(message, SHORT_MESSAGE)}`;
  if (!user.ask.available) {
    user.say(`MCP server ${server} got no answer, as nobody can be asked in this run:\n\n${fenced(message)}`);
    return { action: 'cancel' };
  }
  if (params.mode === 'url' || !heading.endsWith(message))
    user.say(`MCP server ${server} asks:\n\n${fenced(message)}`);
  if (params.mode === 'url') return askToVisit(heading, String(params.url), user, signal);
  return askForm(heading, fieldsOf(params.requestedSchema ?? {}), user.ask, signal);
}
