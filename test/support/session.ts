import { expect, onTestFinished } from 'vitest';
import { startCore } from '../../lib/cli/core.ts';
import type { Options } from '../../lib/cli/options.ts';
import type { Answer, Event, Item, Request, Selection, Status, Todo } from '../../lib/protocol/messages.ts';
import { type Script, startModel } from './model.ts';
import type { ModelOptions } from './model-server.ts';
import type { Scratch } from './scratch.ts';

/** The real core in this process, with a scripted model, driven through the protocol as a frontend would. */
export async function startSession(
  box: Scratch,
  script: Script,
  options: Options = {},
  modelOptions?: ModelOptions & { isUnused?: boolean },
) {
  const model = await startModel(script, modelOptions);
  const before = { ...process.env };
  if (!modelOptions?.isUnused) Object.assign(process.env, model.env);
  const core = await startCore(options, {
    cwd: box.project,
    interactive: true,
    paneOutput: async () => '$ make\nError 2',
  });
  onTestFinished(async () => {
    await core.close();
    for (const name of Object.keys(model.env)) if (!(name in before)) delete process.env[name];
  });

  const events: Event[] = [];
  const view = {
    items: [] as Item[],
    todos: [] as Todo[],
    status: {} as Status,
    request: undefined as Request | undefined,
  };
  const link = core.connect((received) => {
    const event = structuredClone(received);
    events.push(event);
    const at = (id: number) => view.items.findIndex((item) => item.id === id);
    if (event.type === 'snapshot') Object.assign(view, { request: undefined }, structuredClone(event));
    if (event.type === 'item')
      view.items[at(event.item.id) < 0 ? view.items.length : at(event.item.id)] = { ...event.item };
    if (event.type === 'append') view.items[at(event.id)].body += event.text;
    if (event.type === 'remove') view.items.splice(at(event.id), 1);
    if (event.type === 'status') view.status = event.status;
    if (event.type === 'todos') view.todos = event.todos;
    if (event.type === 'request') view.request = event.request;
    if (event.type === 'settled') view.request = undefined;
  });

  const submit = (text: string, selection?: Selection) => link.send({ type: 'submit', text, selection });
  const idle = () => expect.poll(() => view.status.state).toBe('idle');
  const request = async () => {
    await expect.poll(() => view.request).toBeDefined();
    return view.request as Request;
  };
  return {
    core,
    link,
    model,
    events,
    /** What a frontend would show. */
    view,
    /** Every title, summary and body in the transcript. */
    transcript: () =>
      view.items.map((item) => [item.title, item.summary, item.body].filter(Boolean).join('\n')).join('\n'),
    submit,
    idle,
    /** Sends a prompt or /command that asks nothing, and waits for its end. */
    async run(text: string) {
      submit(text);
      await idle();
    },
    /** Waits for a request. */
    request,
    /** Waits for a request, answers it, and returns it. */
    async answer(answer: Answer | Answer['choice']) {
      const asked = await request();
      link.send({
        type: 'answer',
        id: asked.id,
        answer: typeof answer === 'string' ? { choice: answer } : answer,
      });
      return asked;
    },
  };
}
