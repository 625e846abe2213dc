// Takes calls to the gate, and to the user when the gate says to ask.

import { existsSync } from 'node:fs';
import { KiwiError, messageOf } from '../base/errors.ts';
import { statePath } from '../base/folders.ts';
import { replaceFile } from '../base/replace-file.ts';
import { unquote } from '../base/text/clip.ts';
import type { Put } from '../core/requests.ts';
import type { Decision, RuleOffer } from '../policy/effects.ts';
import { judge, offerRules, openQuestions } from '../policy/gate.ts';
import { describeList, fromPlainWords, inPlainWords } from '../policy/plain-rules.ts';
import type { Answer, Approval } from '../protocol/messages.ts';
import type { Actions } from './actions.ts';
import type { ToolCall } from './call.ts';
import { Refusal } from './refusal.ts';
import type { Turn } from './turn.ts';

/** What the user is shown. It is made only when there is something to ask. */
export type Preview = () => Promise<
  Pick<Approval, 'title' | 'body' | 'language' | 'commit' | 'files' | 'notes' | 'editable'>
>;

/** The user wants another try, without the problems that the check found. */
export class SentBack extends Refusal {}

/** The gate's decision as things are now. A deny is thrown. */
export function decide(actions: Actions, turn: Turn, call: ToolCall): Decision {
  const decision = judge(call, actions.policy(call.names, turn));
  if (decision.decision !== 'deny') return decision;
  throw new Refusal(
    `Refused: ${decision.reason}. Do not try to get the same effect another way.`,
    decision.reason,
  );
}

/** What the user was asked about each call. */
const asked = new WeakMap<ToolCall, string[]>();

/** Takes all that `call` would ask about now as put to the user. */
export function noteAsked(actions: Actions, turn: Turn, call: ToolCall): void {
  asked.set(call, openQuestions(call, actions.policy(call.names, turn)));
}

/**
 * Judges again at the moment of acting. While a request waited, the mode may have changed, or a folder become a
 * symlink. Throws a Refusal unless the user's yes covers all that the call would do now.
 */
export function confirm(actions: Actions, turn: Turn, call: ToolCall): Decision {
  const decision = decide(actions, turn, call);
  const open = decision.decision === 'ask' ? openQuestions(call, actions.policy(call.names, turn)) : [];
  const unasked = open.find((action) => !asked.get(call)?.includes(action));
  if (!unasked) return decision;
  const why = `things changed while it waited, and it would now mean ${unasked}`;
  throw new Refusal(`Not done: ${why}. If that is still wanted, make the call again.`, why);
}

interface Undecided {
  call: ToolCall;
  decision: Decision;
}

/** One sentence for several calls: the gate words them as a single call, with the gravest action first. */
function reasonFor(actions: Actions, turn: Turn, open: Undecided[]): string {
  const reasons = [...new Set(open.map(({ decision }) => decision.reason))];
  if (reasons.length < 2) return reasons.join();
  const together = judge(
    { names: [], effects: open.flatMap(({ call }) => call.effects) },
    actions.policy([], turn),
  );
  return together.decision === 'ask' ? together.reason : reasons.join('; ');
}

/** Once ever, and only where it is true: `auto` would have spared this question. */
function tipFor(actions: Actions, open: Undecided[]): string {
  const { settings } = actions.conversation.project;
  const told = statePath('told-of-auto');
  if (settings.current.mode !== 'ask' || settings.saved('mode') || existsSync(told)) return '';
  const inAuto = ({ call }: Undecided): Decision =>
    judge(call, { ...actions.policy(call.names), mode: 'auto', sandboxed: process.platform === 'linux' });
  if (open.some((each) => inAuto(each).decision !== 'allow')) return '';
  try {
    replaceFile(told, '');
    return '. Tip: /mode auto asks far less, by running commands in a sandbox';
  } catch {
    // It would be repeated for ever.
    return '';
  }
}

function offersFor(actions: Actions, turn: Turn, calls: ToolCall[]): RuleOffer[] {
  const merged = new Map<string, Set<string>>();
  for (const call of calls) {
    const offers = offerRules(call, actions.policy(call.names, turn));
    if (!offers.length) return [];
    for (const { key, values } of offers) merged.set(key, new Set([...(merged.get(key) ?? []), ...values]));
  }
  return [...merged].map(([key, values]) => ({ key, values: [...values] }));
}

/** Lets the user edit each rule, then saves them. False if they cancel, with nothing saved. */
async function saveRules(actions: Actions, offers: RuleOffer[], put: Put): Promise<boolean> {
  const chosen: RuleOffer[] = [];
  for (const { key, values } of offers) {
    const several = values.length > 1;
    const title = `In this project, always allow ${describeList(key)}${several ? ', one a line' : ''}`;
    const shown = values.map((value) => inPlainWords(key, value));
    const { choice, text = '' } = await put({
      kind: 'input',
      title,
      value: shown.join('\n'),
      ...(several && { filetype: 'text' }),
    });
    const lines = text
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
    if (choice === 'no' || !lines.length) return false;
    chosen.push({
      key,
      values: lines.map((line) => values[shown.indexOf(line)] ?? fromPlainWords(key, line)),
    });
  }
  try {
    for (const { key, values } of chosen) {
      actions.conversation.services.settings.addProjectRule(key, values);
      actions.conversation.transcript.notice(
        `Saved for this project, in ${key}:\n\n${values.map((value) => `    ${value}`).join('\n')}`,
      );
    }
    return true;
  } catch (error) {
    if (!(error instanceof KiwiError)) throw error;
    actions.conversation.transcript.error(messageOf(error));
    return false;
  }
}

/** Asks until there is a yes or a no. A follow-up that is cancelled goes back to the approval. */
export async function converseAbout(
  actions: Actions,
  turn: Turn,
  approval: Approval,
  offers: RuleOffer[],
  put: Put,
): Promise<Answer> {
  for (;;) {
    const answer = await put(approval);
    if (answer.choice === 'all') turn.asWork = true;
    if (answer.choice === 'reason') {
      // Verdicts come with a reason when the user has accepted some hunks, and those stand.
      const files = approval.files && answer.files;
      const title = `Why not${files ? ' the rest' : ''}? The model is told`;
      const reason = await put({ kind: 'input', title });
      if (reason.choice !== 'no') return { choice: files ? 'yes' : 'no', text: reason.text, files };
    } else if (answer.choice !== 'always' || (offers.length && (await saveRules(actions, offers, put)))) {
      return answer;
    }
  }
}

const isAlwaysShown = ({ conversation }: Actions, { effects }: ToolCall): boolean =>
  conversation.isInline && effects.some(({ kind }) => kind === 'write');

/** Resolves when all of `calls` may go ahead, with the user's answer if they were asked. Else throws a Refusal. */
export async function permit(
  actions: Actions,
  turn: Turn,
  calls: ToolCall[],
  preview: Preview,
): Promise<Answer | undefined> {
  const { requests } = actions.conversation;
  const undecided = (): Undecided[] =>
    calls
      .map((call) => ({ call, decision: decide(actions, turn, call) }))
      .filter(({ call, decision }) => decision.decision === 'ask' || isAlwaysShown(actions, call));

  const [first] = undecided();
  if (!first) return undefined;
  if (!requests.available) {
    const { reason, flag = '--yolo' } = first.decision;
    throw new Refusal(
      `Refused: this needs approval (${reason}), and nobody can be asked in this run. Go on without it, and say what was left undone.`,
      `${reason}; ${flag} would allow it`,
    );
  }

  for (const { live } of calls) live.update({ state: 'waiting' });
  const answer = await requests.converse(async (put) => {
    // An answer to an earlier request, or a change of mode, may have settled this one while it queued.
    const open = undecided();
    if (!open.length) return undefined;
    for (const { call } of open) noteAsked(actions, turn, call);
    const offers = offersFor(
      actions,
      turn,
      open.map(({ call }) => call),
    );
    const diffTool = actions.settings.diffTool?.match(/"[^"]*"|'[^']*'|\S+/g)?.map(unquote);
    const name = actions.actor.role?.name;
    const approval: Approval = {
      kind: 'approve',
      ...(await preview()),
      reason: reasonFor(actions, turn, open) + tipFor(actions, open),
      canAlways: offers.length > 0,
      ...(name && { agent: name }),
      ...(diffTool && { diffTool }),
    };
    return converseAbout(actions, turn, approval, offers, put);
  }, turn.signal);

  if (answer?.choice === 'no') {
    const why = answer.text?.trim();
    throw new (answer.sendBack ? SentBack : Refusal)(
      why
        ? `The user refused, and said: ${why}`
        : 'The user refused. Do not try it again; ask what they want, or do something else.',
      why ? `refused: ${why}` : 'refused',
    );
  }
  for (const call of calls) confirm(actions, turn, call);
  for (const { live } of calls) live.update({ state: 'running' });
  return answer;
}
