import { homedir } from 'node:os';
import { redactKeys } from '../../config/credentials.ts';

const REDACTED = '[redacted]';
const SECRET_NAME = /key|token|secret|passw(or)?d|credential/i;
const SHORTEST_SECRET = 8;

/** Where a pattern has a group, that is the label before the secret, and stays. */
const SHAPES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY[\s\S]*?(?:-----END [A-Z ]*-----|$)/g,
  /\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|jina_|npm_|hf_|AIza)[\w-]{12,}/g,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /\beyJ[\w-]+\.[\w-]+\.[\w-]+/g,
  /(\bBearer\s+|\bAuthorization["']?:\s*["']?(?:Basic|Token)\s+)[\w.~+/=-]{8,}/gi,
  /(:\/\/)[^\s/]+(?=@)/g,
  /((?:(?:api|access|private|secret|[_-])key|token|secret|passw(?:or)?d|cookie)["']?[ \t]*[:=][ \t]*)(?:"[^"\n]*"|'[^'\n]*'|[^\s&,]+)/gi,
];

/** For text that leaves the machine: Kiwi's keys, the environment's secrets, and whatever looks like one. */
export function scrub(text: string): string {
  const secrets = Object.entries(process.env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET ? value : [],
  );
  let scrubbed = text;
  for (const shape of SHAPES)
    scrubbed = scrubbed.replace(shape, (_, label) => (typeof label === 'string' ? label : '') + REDACTED);
  scrubbed = redactKeys(
    redactKeys(scrubbed),
    secrets.sort((a, b) => b.length - a.length),
  );
  return scrubbed.replaceAll(`${homedir()}/`, '~/').toWellFormed();
}
