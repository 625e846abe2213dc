// The one road for file changes: stage, judge, preview, approve, then commitChanges.

import { KiwiError } from '../base/errors.ts';
import { count } from '../base/text/clip.ts';
import type { Effect } from '../policy/effects.ts';
import type { Answer } from '../protocol/messages.ts';
import { NeedsEarlierCalls, type ToolOutput } from '../tools/tool.ts';
import { type CommitOptions, type Committed, commitChanges } from '../workspace/commit.ts';
import { Draft } from '../workspace/draft.ts';
import { destinationOf, hasCutDiff } from '../workspace/file-diff.ts';
import { HIDDEN_KEY, holdsHiddenKey } from '../workspace/markers.ts';
import { applyVerdicts, propose } from '../workspace/proposals.ts';
import type { Change } from '../workspace/workspace.ts';
import type { Actions } from './actions.ts';
import { confirm, decide, permit, SentBack } from './approval.ts';
import { contextFor, runTool, type ToolCall } from './call.ts';
import { postToolUse, preToolUse } from './hooks/around.ts';
import { ProposalCheck } from './precheck.ts';
import { Refusal } from './refusal.ts';
import { fail, finish, type Result } from './result.ts';
import type { Turn } from './turn.ts';

interface Staged {
  call: ToolCall;
  output: ToolOutput;
  paths: string[];
}

/** Lets an outside agent make changes that were approved just as it proposed them. True if it has. */
export type HandOver = (changes: Change[]) => Promise<boolean>;

const write = (path: string): Effect => ({ kind: 'write', path });
const pathsOf = (change: Change): string[] =>
  change.kind === 'rename' ? [change.path, change.to] : [change.path];

/**
 * Runs the tool against the draft. Nothing is asked yet, unless there turns out to be no diff to ask about.
 * Undefined if the draft has to be applied first.
 */
async function stage(
  actions: Actions,
  turn: Turn,
  call: ToolCall,
  draft: Draft,
): Promise<Staged | Result | undefined> {
  const mark = draft.mark();
  try {
    decide(actions, turn, call);
    await preToolUse(actions, turn, call);
    decide(actions, turn, call);
    const output = await runTool(call, contextFor(actions, turn, call, draft)).catch((error: unknown) => {
      if (!(error instanceof KiwiError) || turn.signal.aborted) throw error;
      return error;
    });
    const paths = mark.touched();
    if (output instanceof KiwiError || output.isError || !paths.length) {
      mark.rollBack();
      await permitReading(actions, turn, call);
      if (
        output instanceof KiwiError &&
        holdsHiddenKey(JSON.stringify(call.input)) &&
        !output.message.includes(HIDDEN_KEY)
      )
        throw new KiwiError(`${output.message}\n${HIDDEN_KEY} Match only the text around it.`);
      if (output instanceof KiwiError) throw output;
      return finish(call, output);
    }
    call.effects = [...call.effects, ...paths.map(write)];
    decide(actions, turn, call);
    // Hooks have yet to see the files that a rename or a rewrite turned out to change.
    if (!call.names.includes('write')) await preToolUse(actions, turn, call);
    return { call, output, paths };
  } catch (error) {
    mark.rollBack();
    return error instanceof NeedsEarlierCalls ? undefined : fail(call.live, error, turn.signal);
  }
}

/** A failed edit quotes the nearest text, so its result is a read of the file, and is judged as one. */
async function permitReading(actions: Actions, turn: Turn, call: ToolCall): Promise<void> {
  const effects = call.effects.flatMap((effect): Effect[] =>
    effect.kind === 'read' ? [{ kind: 'read', path: effect.path, search: effect.search }] : [],
  );
  const reading = { ...call, effects };
  await permit(actions, turn, [reading], async () => ({
    title: call.live.item.title,
    body: 'This changes nothing, but the answer may show the model some of the file.',
  }));
}

async function commit(
  { conversation }: Actions,
  changes: Change[],
  options: CommitOptions,
): Promise<Committed> {
  const recorder = await conversation.project.recorder();
  const committed = await recorder.aside(changes.flatMap(pathsOf), () => commitChanges(changes, options));
  // A command is likely to follow an edit.
  if (conversation.requests.available) recorder.warm();
  return committed;
}

async function approve(
  actions: Actions,
  turn: Turn,
  staged: Staged[],
  proposed: Change[],
): Promise<Answer | undefined> {
  const calls = staged.map(({ call }) => call);
  const check = new ProposalCheck(actions, turn);
  try {
    return await permit(actions, turn, calls, async () => {
      const titles = new Set(calls.map(({ live }) => live.item.title));
      const files = propose(proposed, actions.conversation.project.dirs);
      const notes = staged.flatMap(({ output }) => output.caveat ?? []);
      await check.start(proposed, files);
      return {
        title: titles.size > 1 ? `Change ${count(proposed.length, 'file')}` : [...titles].join(),
        files,
        ...(notes.length > 0 && { notes }),
      };
    });
  } catch (error) {
    throw error instanceof SentBack ? check.refusal('The user saw them, and asks for another try.') : error;
  } finally {
    check.end();
  }
}

/** Whether these are still the proposed changes, to the files as they are now. */
async function isIntact({ conversation }: Actions, changes: Change[], proposed: Change[]): Promise<boolean> {
  const { workspace } = conversation.project;
  for (const change of proposed) {
    const now = await workspace.read(change.path).catch(() => undefined);
    const then = 'before' in change ? change.before : undefined;
    if (!changes.includes(change) || now?.text !== then?.text || now?.unsaved !== then?.unsaved) return false;
  }
  return true;
}

async function land(
  actions: Actions,
  turn: Turn,
  staged: Staged[],
  draft: Draft,
  handOver?: HandOver,
): Promise<Result[]> {
  const { conversation } = actions;
  const { dirs } = conversation.services;
  const proposed = draft.changes();
  if (!proposed.length) {
    // Edits that cancel out still tell the model that their text is in the file.
    for (const { call } of staged) await permitReading(actions, turn, call);
    return staged.map(({ call }) =>
      finish(call, { text: 'Nothing changed: the text is as it was.', summary: 'no change' }),
    );
  }

  const answer = await approve(actions, turn, staged, proposed);
  const { changes, notes } = applyVerdicts(proposed, answer?.files ?? [], dirs);
  const why = answer?.text?.trim() ? `The user said: ${answer.text.trim()}` : '';
  if (handOver && !why && (await isIntact(actions, changes, proposed)) && (await handOver(changes)))
    return staged.map(({ call, output }) => finish(call, output));
  const { save, lsp } = actions.settings;
  const committed = changes.length
    ? await commit(actions, changes, {
        workspace: () => conversation.project.workspace,
        dirs,
        checkpoints: conversation.record.checkpoints,
        turn: conversation.record.lastTurn,
        seen: actions.seen,
        confirm() {
          for (const { call } of staged) confirm(actions, turn, call);
        },
        mayRead: actions.mayRead(),
        follow: actions.late.follow,
        save,
        diagnosticsTimeoutMs: lsp.diagnosticsTimeout * 1000,
        signal: turn.signal,
      }).catch(async (error: unknown) => {
        const { keepRewrites } = await import('../workspace/rewrites.ts');
        for (const kept of keepRewrites(answer?.files ?? [])) conversation.warn(kept);
        if (!(error instanceof KiwiError)) throw error;
        const wishes = [...notes.values(), why].filter(Boolean);
        if (wishes.length) error.message += `\nKeep to what the user decided:\n${wishes.join('\n')}`;
        throw error;
      })
    : undefined;
  turn.diagnostics = [...(turn.diagnostics ?? []), ...(committed?.introduced ?? [])];
  if (committed) conversation.emit({ type: 'edited', paths: changes.flatMap(pathsOf) });

  for (const change of changes) {
    const told = [notes.get(change.path) ?? '', ...(committed?.files.get(change.path)?.notes ?? [])];
    if (told.some(hasCutDiff)) actions.seen.doubt(destinationOf(change));
  }

  // Several calls may have built one file's change. It is shown and explained with the last of them.
  const touches = ({ paths }: Staged, change: Change): boolean =>
    pathsOf(change).some((path) => paths.includes(path));
  const results = staged.map((entry) => {
    const own = proposed.filter((change) => touches(entry, change));
    const last = own.filter((change) => staged.findLast((other) => touches(other, change)) === entry);
    const told = last.flatMap(({ path }) =>
      [notes.get(path) ?? [], committed?.files.get(path)?.notes ?? []].flat(),
    );
    const isLast = entry === staged.at(-1);
    if (isLast && why) told.push(why);
    if (own.length && !own.some(({ path }) => changes.some((change) => change.path === path)))
      return fail(
        entry.call.live,
        new Refusal(['The user refused this change.', ...told].join('\n'), 'refused'),
        turn.signal,
      );
    entry.call.notes.push(...told, isLast ? (committed?.diagnostics ?? '') : '');
    const diff = last.flatMap(({ path }) => committed?.files.get(path)?.diff ?? []);
    const summary = [entry.output.summary, isLast && committed?.summary].filter(Boolean).join(', ');
    return finish(entry.call, { ...entry.output, summary, body: entry.output.caveat ?? '' }, diff);
  });
  for (const warning of committed?.warnings ?? []) conversation.warn(warning);
  return results;
}

/** Runs calls that change files, in order, with one approval for all. Returns their results in that order. */
export async function runChanges(
  actions: Actions,
  turn: Turn,
  calls: ToolCall[],
  handOver?: HandOver,
): Promise<Result[]> {
  const draft = new Draft(actions.conversation.project.workspace);
  const outcomes: (Staged | Result)[] = [];
  for (const call of calls) {
    const outcome = await stage(actions, turn, call, draft);
    if (!outcome) break;
    outcomes.push(outcome);
  }
  const staged = outcomes.filter((outcome) => 'call' in outcome);
  const landed = staged.length
    ? await land(actions, turn, staged, draft, handOver).catch((error: unknown) =>
        staged.map(({ call }) => fail(call.live, error, turn.signal)),
      )
    : [];
  const results: Result[] = [];
  for (const [at, outcome] of outcomes.entries()) {
    const result = 'call' in outcome ? (landed[staged.indexOf(outcome)] as Result) : outcome;
    results.push(await postToolUse(actions, turn, calls[at] as ToolCall, result));
  }
  const rest = calls.slice(outcomes.length);
  return rest.length ? [...results, ...(await runChanges(actions, turn, rest))] : results;
}
