// The one question about what a project's files would switch on.
import { displayPath } from '../base/project-dirs.ts';
import { count, oneLine } from '../base/text/clip.ts';
import { inlineCode } from '../base/text/markdown.ts';
import { describeOffers } from '../config/trust.ts';
import type { Conversation } from './conversation.ts';

const MAX_NAMED = 3;

/** Records the answer. With `onlyIfNew`, what the user has declined before is not asked again. */
export async function askForTrust(
  conversation: Conversation,
  signal: AbortSignal,
  onlyIfNew = false,
): Promise<void> {
  const { dirs, settings } = conversation.project;
  await conversation.requests.converse(async (put) => {
    // Looked at only now, since an answer may have come while this one queued.
    const { offers, isNew, record } = settings.trust.waiting();
    if (!offers.length || (onlyIfNew && !isNew)) return;
    const amount = offers.flatMap(({ switchesOn }) => switchesOn).length;
    const news = isNew && settings.trust.wasGiven ? '; its files have changed' : '';
    const { choice } = await put({
      kind: 'approve',
      title: "Trust this project's set-up?",
      reason: `${count(amount, 'thing')} in ${count(offers.length, 'file')} would run as you, or spare a question${news}`,
      body: describeOffers(offers, dirs),
      canAlways: false,
      yesOrNo: true,
    });
    const agreed = choice === 'yes' || choice === 'all';
    // A conversation that closes withdraws its question, which is no answer.
    if (!agreed && conversation.requests.withdrawn) return;
    record(agreed ? 'trusted' : 'declined');
    if (agreed) {
      conversation.backend.reframe?.();
      conversation.lifecycle.start(signal);
    }
    conversation.transcript.notice(
      agreed
        ? 'Trusted until these files change. `/trust revoke` takes it back.'
        : "Left off. The project's instructions and its deny and ask rules still hold. `/trust` asks again.",
    );
    conversation.refresh();
  }, signal);
}

/** Says what is left out, where no question will. */
export function warnOfUntrusted({ project, requests, warn }: Conversation): void {
  const { offers, isNew } = project.settings.trust.waiting();
  if (!offers.length || (requests.available && isNew)) return;
  const lines = offers.map(({ file, switchesOn }) => {
    const named = switchesOn.slice(0, MAX_NAMED).map((line) => inlineCode(oneLine(line, 100)));
    const more = switchesOn.length > MAX_NAMED ? ` and ${switchesOn.length - MAX_NAMED} more` : '';
    return `- ${displayPath(project.dirs, file)}: ${named.join(', ')}${more}`;
  });
  warn(
    requests.available
      ? `Not trusted, so partly left out: ${offers.map(({ file }) => displayPath(project.dirs, file)).join(', ')}. See /trust.`
      : `Left out, as this project is not trusted. \`kiwi policy trust\` or --trust switches it on.\n${lines.join('\n')}`,
  );
}
