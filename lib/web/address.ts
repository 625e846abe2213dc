// The address guard: which hosts web_fetch may connect to.
import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { KiwiError } from '../base/errors.ts';

export type Resolver = (hostname: string) => Promise<LookupAddress[]>;

const RANGE_NAMES: Record<string, string> = {
  private: 'private',
  uniqueLocal: 'private',
  loopback: 'loopback',
  linkLocal: 'link-local',
  unspecified: 'unspecified',
  carrierGradeNat: 'shared',
  multicast: 'multicast',
};

/** What kind of address this is, unless it is a public one. */
function forbiddenRange(address: string): string | undefined {
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv6) {
    // An IPv6-only network reaches all of IPv4 through this prefix.
    if (parsed.match(ipaddr.IPv6.parseCIDR('64:ff9b::/96')))
      return forbiddenRange(parsed.toByteArray().slice(12).join('.'));
    if (parsed.range() === 'unicast' && !parsed.match(ipaddr.IPv6.parseCIDR('2000::/3'))) return 'reserved';
  }
  return parsed.range() === 'unicast' ? undefined : (RANGE_NAMES[parsed.range()] ?? 'reserved');
}

const hostAndPort = (url: URL): string =>
  `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`;

// URL has already turned decimal, octal and hexadecimal spellings into the dotted one.
const bareHost = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

export class AddressGuard {
  constructor(
    private readonly allowHosts: readonly string[],
    private readonly resolve: Resolver = (hostname) => lookup(hostname, { all: true }),
  ) {}

  private check(url: URL, address: string): void {
    const range = forbiddenRange(address);
    if (!range || this.allowHosts.some((host) => host.toLowerCase() === hostAndPort(url))) return;
    const subject = address === bareHost(url) ? address : `${url.hostname} leads to ${address}, which`;
    throw new KiwiError(
      `Refused: ${subject} is not a public address (${range}). The user can allow it by adding "${hostAndPort(url)}" to the web.allowHosts setting.`,
    );
  }

  /** Refuses what can be refused without a look-up. */
  checkSpelling(url: URL): void {
    if (isIP(bareHost(url))) this.check(url, bareHost(url));
    else if (/(^|\.)localhost\.?$/.test(url.hostname)) this.check(url, '127.0.0.1');
  }

  /** For a URL that a proxy or the reader will resolve. A name that is unknown here is left to them. */
  async checkName(url: URL): Promise<void> {
    this.checkSpelling(url);
    if (isIP(bareHost(url))) return;
    for (const { address } of await this.resolve(url.hostname).catch(() => [])) this.check(url, address);
  }

  /** The socket's own look-up, so that the addresses checked are the ones it connects to. */
  lookupFor(url: URL): LookupFunction {
    return (hostname, options, done) => {
      this.resolve(hostname)
        .then((found) => {
          for (const { address } of found) this.check(url, address);
          return found;
        })
        .then(
          (found) =>
            options.all ? done(null, found) : done(null, found[0]?.address ?? '', found[0]?.family),
          (error) => done(error, ''),
        );
    };
  }
}
