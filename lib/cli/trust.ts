import { UsageError } from '../base/errors.ts';
import { findProjectDirs } from '../base/project-dirs.ts';
import { showControls } from '../base/text/controls.ts';
import { isKiwiCommand } from '../client/choose.ts';
import { isInstalled, KNOWN_AGENTS, obeyedFiles } from '../config/outside-agents.ts';
import { SettingsStore } from '../config/settings.ts';
import { describeOffers, Trust } from '../config/trust.ts';
import { ServerFiles } from '../mcp/sources.ts';
import { UncopiedSkills } from '../skills/built-in.ts';
import { Skills } from '../skills/skills.ts';

/** A command that the model runs must not be able to speak for the user. */
export function requireUser(what: string): void {
  if (isKiwiCommand())
    throw new UsageError(`${what} is for the user, and does not run from a command that Kiwi started.`);
}

/** `kiwi policy trust`. It starts nothing. */
export function runTrust({ revoke }: { revoke?: boolean }): number {
  const dirs = findProjectDirs(process.cwd());
  const trust = new Trust(dirs);
  if (revoke) {
    console.log(trust.revoke() ? 'This project is no longer trusted.' : 'This project was not trusted.');
    return 0;
  }
  requireUser('`kiwi policy trust`');
  const warn = (warning: string): void => console.error(`kiwi: warning: ${showControls(warning)}`);
  // Reading the project's files is what makes their offers.
  const settings = new SettingsStore(dirs, trust);
  settings.warnings.forEach(warn);
  settings.agents.reload();
  for (const known of KNOWN_AGENTS.filter(isInstalled)) trust.allows(obeyedFiles(known, dirs));
  new Skills(dirs, trust, new UncopiedSkills());
  new ServerFiles(dirs, trust, warn).read();
  const offers = trust.list();
  if (!offers.length) {
    console.log('Nothing in this project needs trust.');
    return 0;
  }
  trust.waiting().record('trusted');
  console.log(`${showControls(describeOffers(offers, dirs))}\n`);
  console.log('Trusted until these files change. `kiwi policy trust --revoke` takes it back.');
  return 0;
}
