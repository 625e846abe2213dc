// Instruction files pass the gate like any read.
import type { Actions } from '../actions/actions.ts';
import { permit } from '../actions/approval.ts';
import { openCall } from '../actions/call.ts';
import { Refusal } from '../actions/refusal.ts';
import { displayPath } from '../base/project-dirs.ts';
import type { Conversation } from '../core/conversation.ts';
import type { Candidate, Reader } from '../instructions/notes.ts';
import { judge, visibleTo } from '../policy/gate.ts';
import { builtInTool } from '../tools/index.ts';
import { namesOf } from '../tools/tool.ts';

/** Every agent of a conversation reads the same files, and the user hears or is asked about each once. */
const shared = new WeakMap<
  Conversation,
  { warned: Set<string>; answers: Map<string, Promise<string | undefined>> }
>();

async function ask(
  actions: Actions,
  signal: AbortSignal,
  { file, namedBy = file }: Candidate,
): Promise<string | undefined> {
  const { dirs } = actions.conversation.project;
  const call = openCall(actions, builtInTool('read_file'), { path: file });
  try {
    const body = `${displayPath(dirs, namedBy)} brings this file into the instructions.`;
    await permit(actions, { signal }, [call], async () => ({ title: call.live.item.title, body }));
    call.live.update({ state: 'done', summary: 'for the instructions' });
    return undefined;
  } catch (error) {
    call.live.update({ state: 'refused' });
    if (error instanceof Refusal) return 'you did not allow it';
    throw error;
  }
}

/** Without `signal`, nobody is asked or warned: that is for looking at what would be loaded. */
export function noteReader(actions: Actions, signal?: AbortSignal): Reader {
  const { conversation } = actions;
  const { warned, answers } = shared.get(conversation) ?? {
    warned: new Set<string>(),
    answers: new Map<string, Promise<string | undefined>>(),
  };
  shared.set(conversation, { warned, answers });
  const names = namesOf(builtInTool('read_file'));
  const policy = { ...actions.policy(names), switchedOff: new Set<string>() };
  const isPlain = visibleTo({ names, effects: [] }, policy);
  return {
    dirs: policy.dirs,
    switches: actions.settings.instructions,
    read: async (path) => (await conversation.project.workspace.read(path))?.text,
    warn(warning) {
      if (signal && !signal.aborted && warned.size < warned.add(warning).size) conversation.warn(warning);
    },
    async refusal(candidate) {
      const { file, standsFor: path = file, namedBy, isOwn } = candidate;
      if ((isOwn && !namedBy) || isPlain(path)) return undefined;
      // --yolo is not trust: a stranger's file gets no secret by it.
      const { decision, reason } = judge(
        { names, effects: [{ kind: 'read', path }] },
        { ...policy, flags: {} },
      );
      if (decision === 'allow' || (isOwn && decision === 'ask')) return undefined;
      const mayAsk = namedBy && conversation.requests.available && !policy.flags.yolo;
      if (decision === 'deny' || !mayAsk) return reason;
      if (signal && !answers.has(path)) {
        const answer = ask(actions, signal, candidate);
        answers.set(path, answer);
        answer.catch(() => answers.delete(path));
      }
      return answers.has(path) ? answers.get(path) : `${reason}, and will ask at the first prompt`;
    },
  };
}
