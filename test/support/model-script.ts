// What a scripted model says, whichever protocol serves it.

export interface Step {
  thinking?: string;
  text?: string;
  /** `json` is sent in place of the input, to play arguments that were cut short. */
  calls?: { name: string; input?: unknown; json?: string }[];
  /** The stop reason on the wire, if not the natural one. */
  stop?: string;
  /** Answers with this error and no stream. */
  error?: { status: number; type: string; message: string; code?: string; headers?: Record<string, string> };
  /** After the content: an error event, an early end, or silence for ever. */
  fault?: 'overloaded' | 'cut' | 'silent';
  /** The stream waits for this after its content. */
  until?: Promise<unknown>;
  /** Milliseconds between words, for a demo. */
  pace?: number;
  inputTokens?: number;
}

// biome-ignore lint/suspicious/noExplicitAny: a request as it came over the wire
export type Body = any;
export type Responder = (request: Body) => Step | Promise<Step>;
/** A list is played in order; a function answers every request. */
export type Script = (Step | Responder)[] | Responder;

export const say = (text: string): Step => ({ text });
export const call = (name: string, input: unknown = {}, text?: string): Step => ({
  text,
  calls: [{ name, input }],
});
export const calls = (...list: [name: string, input: unknown][]): Step => ({
  calls: list.map(([name, input]) => ({ name, input })),
});

export async function nextStep(script: Script, request: Body): Promise<Step> {
  const next = Array.isArray(script) ? script.shift() : script;
  if (!next)
    return { error: { status: 400, type: 'invalid_request_error', message: 'The script has ended.' } };
  return typeof next === 'function' ? next(request) : next;
}

/** For a step that waits until the test opens it. */
export function gate() {
  let open = () => {};
  const until = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { until, open };
}

/** An error that asks for no wait to speak of. */
export const failure = (status: number, type: string, message: string, more = {}): Step => ({
  error: { status, type, message, headers: { 'retry-after-ms': '1' }, ...more },
});

/** One script for each agent, chosen by its first prompt. `heard` keeps the last request of each. */
export function cast(scripts: Record<string, Step[]>) {
  const heard: Record<string, Body> = {};
  const script = (request: Body) => {
    const prompt = request.messages[0].content[0].text;
    heard[prompt] = request;
    return scripts[prompt].shift() as Step;
  };
  return { script, heard };
}
