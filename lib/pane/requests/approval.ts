import type { Answer, Approval, Proposal } from '../../protocol/messages.ts';
import { cells, type Hint, hang, type Row, spaces } from '../draw/cells.ts';
import { diffSheet, type Problems } from '../draw/diff.ts';
import { highlight } from '../draw/highlight.ts';
import { Scroller } from '../draw/scroller.ts';
import { BLANK, Lines, single, stack } from '../draw/sheet.ts';
import { STYLE } from '../draw/theme.ts';
import type { Key } from '../terminal/keys.ts';
import { diffOutside, editOutside } from '../terminal/outside.ts';
import { checkRows } from './check.ts';
import { HunksPanel, stepsOf } from './hunks.ts';
import {
  type Attention,
  framed,
  keyRows,
  type Panel,
  type PanelContext,
  pagerKey,
  titleRows,
} from './panel.ts';

const CHOICES: Record<string, Answer['choice']> = {
  y: 'yes',
  s: 'yes',
  n: 'no',
  enter: 'no',
  escape: 'no',
  a: 'all',
  A: 'always',
  r: 'reason',
};

export class ApprovalPanel implements Panel {
  readonly bareKeys = true;
  large = false;
  scroller: Scroller;
  /** With the user's edits, which are sent along with a yes. */
  private files: Proposal[];
  private text: string | undefined;
  /** Its decisions stand after the user has come back from it. */
  private hunks: HunksPanel | undefined;

  constructor(
    private readonly request: Approval,
    private readonly context: PanelContext,
  ) {
    this.files = request.files ?? [];
    this.scroller = this.layOut();
  }

  draw(width: number, height: number, attention: Attention): Row[] {
    const { agent, brief } = this.request;
    const { title } = brief ?? this.request;
    const decided = this.hunks?.accepted ?? [];
    const kept = decided.filter(Boolean).length;
    const tally = decided.length > 0 ? ` (${kept} accepted, ${decided.length - kept} rejected)` : '';
    const top = titleRows(
      `${agent ? `${agent}: ` : ''}${title}${this.isEdited ? ' (edited)' : tally}`,
      width,
    );
    return framed(top, this.scroller, keyRows(this.hints(), width, attention), width, height);
  }

  key({ name }: Key): boolean {
    const choice = CHOICES[name];
    const { diffTool } = this.request;
    if (this.large && ['d', 'q', 'escape', 'enter'].includes(name)) this.large = false;
    else if (choice && this.offers(choice)) this.answer(choice);
    else if (name === 'f' && this.canSendBack) this.context.answer({ choice: 'no', sendBack: true });
    else if (name === 'd' && diffTool?.length && this.files.length > 0)
      this.context.attempt(diffOutside(this.context.terminal, diffTool, this.files));
    else if (name === 'd') this.large = true;
    else if (name === 'e' && this.canEdit) this.context.attempt(this.edit());
    else if (name === 'h' && this.canSplit) {
      this.hunks ??= new HunksPanel(this.request.title, this.files, this.context, this, this.problemsIn);
      this.context.show(this.hunks);
    } else return (this.large || name === 'up' || name === 'down') && pagerKey(this.scroller, name);
    return true;
  }

  get typed(): string[] {
    return this.text === undefined ? this.editedFiles.map(({ after }) => after) : [this.text];
  }

  private get editedFiles(): Proposal[] {
    return this.files.filter((file, index) => file.after !== this.request.files?.[index]?.after);
  }

  private get isEdited(): boolean {
    return this.text !== undefined || this.editedFiles.length > 0;
  }

  /** The check is of the proposal as it came. */
  private readonly problemsIn: Problems = (path) =>
    this.isEdited ? [] : (this.request.check?.problems.filter((problem) => problem.path === path) ?? []);

  private offers(choice: Answer['choice']): boolean {
    if (choice === 'always') return this.request.canAlways;
    return choice === 'yes' || choice === 'no' || !this.request.yesOrNo;
  }

  private get canSendBack(): boolean {
    return !this.isEdited && this.request.check?.state === 'failed';
  }

  private get canEdit(): boolean {
    return this.request.editable !== undefined || this.files.some((file) => file.kind !== 'delete');
  }

  private get canSplit(): boolean {
    return !this.isEdited && stepsOf(this.files).length > 1;
  }

  private hints(): Hint[] {
    const hints: (Hint | false)[] = [
      ['y', 'yes'],
      ['n', 'no'],
      this.canSendBack && ['f', 'send the errors back'],
      this.offers('all') && ['a', 'all this turn'],
      this.offers('always') && ['A', 'always'],
      this.large ? ['q', 'back'] : ['d', this.files.length > 0 || this.request.commit ? 'diff' : 'view'],
      this.canSplit && ['h', 'by hunk'],
      this.canEdit && ['e', this.request.commit ? 'edit the message' : 'edit'],
      this.offers('reason') && ['r', 'no, and why'],
    ];
    return hints.filter((hint) => hint !== false);
  }

  private layOut(): Scroller {
    const { body, brief, commit, language = '' } = this.request;
    const { reason } = brief ?? this.request;
    return new Scroller([
      single((width) => hang([], cells(reason, STYLE.muted), width)),
      single((width) =>
        checkRows(this.isEdited ? { ...this.request, check: undefined } : this.request, width),
      ),
      new Lines(this.text ?? commit?.message ?? body).sheet((line, width) =>
        hang(spaces(2), commit ? cells(line) : highlight(line, language), width, !commit),
      ),
      commit ? stack(BLANK, diffSheet(commit.files)) : diffSheet(this.files, this.problemsIn),
    ]);
  }

  private answer(choice: Answer['choice']): void {
    if (choice !== 'no' && this.hunks?.accepted.length && !this.isEdited) {
      this.context.answer(this.hunks.answer(choice));
      return;
    }
    if (choice === 'no' || choice === 'reason' || !this.isEdited) {
      this.context.answer({ choice });
      return;
    }
    const files = this.editedFiles.map(({ path, after }) => ({ path, text: after }));
    this.context.answer(this.text === undefined ? { choice, files } : { choice, text: this.text });
  }

  /** Leaving the editor answers nothing: the result is shown, and waits for its own yes. */
  private async edit(): Promise<void> {
    const { editable, commit, language = 'txt' } = this.request;
    const { terminal } = this.context;
    if (editable !== undefined) {
      const [text] = await editOutside(terminal, [
        { name: commit ? 'COMMIT_EDITMSG' : `proposal.${language}`, text: this.text ?? editable },
      ]);
      this.text = text === editable ? undefined : text;
    } else {
      const open = this.files.filter((file) => file.kind !== 'delete');
      const texts = await editOutside(
        terminal,
        open.map(({ path, after }) => ({ name: path, text: after })),
      );
      const { hunksBetween } = await import('../../workspace/file-diff.ts');
      this.files = this.files.map((file) => {
        const text = texts[open.indexOf(file)] ?? file.after;
        // What the user approves is what they see.
        const hunks = hunksBetween(file.before, text.replaceAll('\r\n', '\n'));
        return text === file.after ? file : { ...file, after: text, hunks };
      });
    }
    this.scroller = this.layOut();
  }
}
