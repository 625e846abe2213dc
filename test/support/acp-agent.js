// An outside agent on the SDK's own agent side. Each prompt plays the next list of steps in the file $SCRIPT,
// and all that it hears goes to the file $HEARD.
import { execSync, spawn } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, RequestError } from '@agentclientprotocol/sdk';

const { SCRIPT, HEARD, FAULT } = process.env;
const note = (what, value) => appendFileSync(HEARD, `${JSON.stringify([what, value])}\n`);
const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
  kind,
  optionId: kind,
  name: kind,
}));
const modes = { currentModeId: 'auto', availableModes: ['auto', 'default'].map((id) => ({ id, name: id })) };
const models = (currentValue) => [
  {
    id: 'model',
    name: 'Model',
    category: 'model',
    type: 'select',
    currentValue,
    options: ['small', 'large'].map((value) => ({ value, name: value })),
  },
];
let calls = 0;
let cancelled;
let cancel = () => {};

async function play(step, client, sessionId) {
  const update = (update) => client.notify('session/update', { sessionId, update });
  const request = (method, params) =>
    client.request(method, { sessionId, ...params }).catch(({ message }) => ({ error: message }));
  if (step.say)
    await update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: step.say } });
  if (step.update) await update(step.update);
  if (step.junk) process.stdout.write(`${step.junk}\n`);
  if (step.call) {
    const toolCallId = `call-${++calls}`;
    await update({ sessionUpdate: 'tool_call', toolCallId, title: 'A call', ...step.call });
    const asked = request('session/request_permission', { toolCall: { toolCallId }, options: OPTIONS });
    if (step.meanwhile) await play(step.meanwhile, client, sessionId);
    const { outcome } = await asked;
    note('answer', outcome.optionId ?? outcome.outcome);
    const isAllowed = outcome.optionId === 'allow_once';
    if (isAllowed && step.ifAllowed) await play(step.ifAllowed, client, sessionId);
    await update({
      sessionUpdate: 'tool_call_update',
      toolCallId,
      status: isAllowed ? 'completed' : 'failed',
    });
  }
  if (step.shell) note('shell', execSync(step.shell, { encoding: 'utf8' }));
  if (step.read) note('read', await request('fs/read_text_file', step.read));
  if (step.write) note('write', await request('fs/write_text_file', step.write));
  if (step.daemon) note('pids', [process.pid, spawn('sleep', ['1000'], { stdio: 'ignore' }).pid]);
  if (step.until)
    while (!readFileSync(step.until, 'utf8')) await new Promise((resolve) => setTimeout(resolve, 20));
  if (step.wait) await (step.wait === 'for ever' ? new Promise(() => {}) : cancelled);
  if (step.crash) process.stderr.write(step.crash, () => process.exit(3));
  if (step.crash) await new Promise(() => {});
}

agent({ name: 'scripted' })
  .onRequest('initialize', () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: FAULT !== 'forgetful', mcpCapabilities: { http: true } },
  }))
  .onRequest('session/new', ({ params, client }) => {
    if (FAULT === 'signed out') throw RequestError.authRequired();
    note('new', params);
    const sessionId = `session-${process.pid}`;
    const availableCommands = ['review', 'compact'].map((name) => ({ name, description: `Its ${name}` }));
    // As the real ones do, a moment after the answer.
    const update = { sessionUpdate: 'available_commands_update', availableCommands };
    setTimeout(() => client.notify('session/update', { sessionId, update }), 30);
    return { sessionId, modes, configOptions: models('small') };
  })
  .onRequest('session/load', async ({ params, client }) => {
    note('load', params.sessionId);
    await play({ say: 'Replayed.' }, client, params.sessionId);
    return { modes, configOptions: models('small') };
  })
  .onRequest('session/set_mode', ({ params }) => note('mode', params.modeId) ?? {})
  .onRequest('session/set_config_option', ({ params }) => {
    note('model', params.value);
    return { configOptions: models(params.value) };
  })
  .onNotification('session/cancel', () => cancel())
  .onRequest('session/prompt', async ({ params, client }) => {
    note('prompt', params.prompt.map(({ text, type }) => text ?? type).join('\n'));
    cancelled = new Promise((resolve) => {
      cancel = resolve;
    });
    const [steps = [{ say: 'Noted.' }], ...rest] = JSON.parse(readFileSync(SCRIPT, 'utf8'));
    writeFileSync(SCRIPT, JSON.stringify(rest));
    for (const step of steps) await play(step, client, params.sessionId);
    return { stopReason: steps.at(-1)?.stop ?? 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
