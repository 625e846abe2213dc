import { KiwiError } from '../base/errors.ts';
import { showControls } from '../base/text/controls.ts';
import { fenced } from '../base/text/markdown.ts';
import { describeOffers } from '../config/trust.ts';
import { askForTrust } from '../core/trust.ts';
import type { SlashCommand } from './command.ts';

export const trustCommand: SlashCommand = {
  name: 'trust',
  usage: '[revoke]',
  summary: "Switch on the project's own rules, hooks and servers, or take that back",
  complete: (words) => (words.length ? [] : ['revoke']),
  async run(args, { conversation, settings: { trust }, dirs, ask, signal, say }) {
    if (args === 'revoke') {
      trust.revoke();
      // Having just said no, the user is not asked again.
      trust.waiting().record('declined');
      conversation.backend.reframe?.();
      say('This project is no longer trusted. Its deny and ask rules still hold.');
    } else if (args) throw new KiwiError('Usage: /trust, or /trust revoke');
    else if (!trust.waiting().offers.length) {
      const trusted = showControls(describeOffers(trust.list(), dirs));
      say(trusted ? `Trusted:\n\n${fenced(trusted)}` : 'Nothing in this project needs trust.');
    } else if (ask.available) await askForTrust(conversation, signal);
    else throw new KiwiError('Nobody can be asked in this run. Run `kiwi policy trust`, or pass --trust.');
  },
};
