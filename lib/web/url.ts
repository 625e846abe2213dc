import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';

/** The one spelling of a URL that is judged, shown and fetched. `base` is the page that redirected to it. */
export function webUrl(typed: string, base?: URL): URL {
  const text = typed.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(\/|$))/i.test(text);
  const url = URL.parse(base || hasScheme ? text : `https://${text}`, base);
  if (!url) throw new KiwiError(`"${oneLine(text)}" is not a URL. Give one like https://example.com/page.`);
  if (url.protocol !== 'http:' && url.protocol !== 'https:')
    throw new KiwiError(`Only http and https URLs can be fetched, not ${url.protocol} ones.`);
  // A name before the host, a final dot after it or a fragment would slip past a rule for the same page.
  if (url.username || url.password)
    throw new KiwiError('A URL with a user name or password is not fetched. Leave them out.');
  url.hostname = url.hostname.replace(/\.+$/, '');
  url.hash = '';
  return url;
}
