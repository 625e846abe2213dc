// What tmux's status line says of conversations. It lives in tmux options, so that the line needs no polling.
import { oneLine } from '../base/text/clip.ts';
import { showControls } from '../base/text/controls.ts';
import { type Listing, newsOf } from '../protocol/share.ts';
import { isRunning } from '../protocol/sockets.ts';
import { announce, setPaneOption, type TmuxAddress, tmux, tmuxText } from './tmux.ts';

/** The status-line format for the conversations of this window. tmux runs no `#(...)` in an option's value. */
export const SEGMENT = '#{P:#{@kiwi_status}}';
/** The same for news of all others. Each core adds a reference to an option of its own to this one. */
export const OTHERS_SEGMENT = '#{E:@kiwi_others}';

const NEWS_LENGTH = 64;
const SERVER_GONE = (): string => '';

function wording({ status, request }: Listing): string {
  if (!request) return `kiwi: ${status.state} `;
  return `#[reverse] kiwi asks: ${tmuxText(oneLine(showControls(request.title), 48))} #[noreverse] `;
}

function wordingElsewhere(listing: Listing): string {
  const text = `kiwi: ${tmuxText(oneLine(newsOf(listing), NEWS_LENGTH))} `;
  if (listing.news?.kind === 'waits') return `#[reverse] ${text}#[noreverse] `;
  return listing.news && !listing.attached ? text : '';
}

async function forget(address: TmuxAddress, pid: number | string): Promise<void> {
  // tmux edits the option itself, so that cores which do this at once lose nothing of each other's.
  await tmux(address, 'set-option', '-gF', '@kiwi_others', `#{s/....@kiwi_${pid}_if.//:@kiwi_others}`);
  for (const part of ['if', 'text']) await tmux(address, 'set-option', '-gu', `@kiwi_${pid}_${part}`);
}

/** Whether the status line of other windows says all that the request's title does, and that is not cut short. */
export async function isInStatusLine(address: TmuxAddress, listing: Listing): Promise<boolean> {
  const news = newsOf(listing);
  const shown = await tmux(address, 'show-options', '-gqv', `@kiwi_${listing.pid}_text`);
  return !news.endsWith('...') && shown.includes(tmuxText(news));
}

/** Takes away the news of cores that were killed. */
export async function sweepSegment(address: TmuxAddress | undefined): Promise<void> {
  if (!address) return;
  const references = await tmux(address, 'show-options', '-gqv', '@kiwi_others').catch(SERVER_GONE);
  for (const [pid] of references.matchAll(/\d+/g))
    if (!isRunning(Number(pid))) await forget(address, pid).catch(SERVER_GONE);
}

/** Keeps one core's part of the status line: in the windows that show it, and as news in all others. */
export class Segment {
  private latest: Listing | undefined;
  private readonly inPanes = new Map<string, { address: TmuxAddress; text: string }>();
  private elsewhere: { address: TmuxAddress; text: string } | undefined;
  private announced: number | undefined;
  private queue = Promise.resolve();

  /** `server` is where news goes until a frontend names a pane. */
  constructor(private server: TmuxAddress | undefined) {}

  show(listing: Listing | undefined): Promise<void> {
    this.latest = listing;
    this.server = listing?.tmux ?? this.server;
    this.queue = this.queue.then(async () => {
      if (listing !== this.latest) return;
      await this.showInPanes(listing);
      await this.showElsewhere(listing).catch(SERVER_GONE);
    });
    return this.queue;
  }

  clear(): Promise<void> {
    return this.show(undefined);
  }

  private async showInPanes(listing: Listing | undefined): Promise<void> {
    const own = String(process.pid);
    const panes = new Map(listing?.panes?.map((address) => [`${address.server} ${address.pane}`, address]));
    for (const [key, { address }] of this.inPanes) {
      if (panes.has(key)) continue;
      this.inPanes.delete(key);
      // The pane may show another conversation by now.
      const unset = ['core', 'status']
        .map((name) => `set-option -pu -t ${address.pane} @kiwi_${name}`)
        .join(' ; ');
      await tmux(address, 'if-shell', '-F', '-t', address.pane, `#{==:#{@kiwi_core},${own}}`, unset).catch(
        SERVER_GONE,
      );
    }
    for (const [key, address] of panes) {
      const [before, text] = [this.inPanes.get(key), listing ? wording(listing) : ''];
      this.inPanes.set(key, { address, text });
      if (!before) await setPaneOption(address, '@kiwi_core', own);
      if (before?.text !== text) await setPaneOption(address, '@kiwi_status', text);
    }
  }

  private async showElsewhere(listing: Listing | undefined): Promise<void> {
    const { pid } = process;
    const { server, elsewhere: before } = this;
    const text = listing ? wordingElsewhere(listing) : '';
    if (before && (!listing || before.address.server !== server?.server)) {
      this.elsewhere = undefined;
      await forget(before.address, pid);
    }
    if (!server || !listing) return;
    if (text && !this.elsewhere) {
      await sweepSegment(server);
      const unlessInWindow = `#{?#{m:*<${pid}>*,#{P:<#{@kiwi_core}>}},,#{@kiwi_${pid}_text}}`;
      await tmux(server, 'set-option', '-g', `@kiwi_${pid}_if`, unlessInWindow);
      await tmux(server, 'set-option', '-ga', '@kiwi_others', `#{E:@kiwi_${pid}_if}`);
    }
    if (text !== (this.elsewhere?.text ?? '')) {
      this.elsewhere = { address: server, text };
      await tmux(server, 'set-option', '-g', `@kiwi_${pid}_text`, text);
    }
    if (!listing.news || listing.news.at === this.announced) return;
    this.announced = listing.news.at;
    if (!(await isInSight(listing))) await announce(server, newsOf(listing));
  }
}

async function isInSight({ panes = [] }: Listing): Promise<boolean> {
  const viewers = await Promise.all(
    panes.map((address) =>
      tmux(address, 'display-message', '-p', '-t', address.pane, '#{window_active_clients}'),
    ),
  );
  return viewers.some((count) => Number(count) > 0);
}
