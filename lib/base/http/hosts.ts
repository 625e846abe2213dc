// Hosts as `network.allowedHosts` names them.

export interface Endpoint {
  /** In lower case. This machine is `localhost`, however it was spelled. */
  host: string;
  port: number;
}

/** `example.com`, `*.example.com` or an address, with or without a port. */
export const HOST_RULE = /^(\*|(?:\*\.)?[\w.-]+|\[[\da-fA-F:.]+\])(?::(\d{1,5}))?$/;

const canonical = (host: string): string =>
  host
    .toLowerCase()
    .replace(/\.$/, '')
    .replace(/^(127\.0\.0\.1|0\.0\.0\.0|\[::1?\])$/, 'localhost');

export function endpointOf(url: URL): Endpoint {
  return { host: canonical(url.hostname), port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)) };
}

/** The narrow rule for it, which is also its name. This machine's ports are always told apart. */
export function hostRuleFor({ host, port }: Endpoint): string {
  return host !== 'localhost' && (port === 80 || port === 443) ? host : `${host}:${port}`;
}

export function coversHost(rule: string, { host, port }: Endpoint): boolean {
  const [, name = '', wanted] = HOST_RULE.exec(rule) ?? [];
  if (wanted && Number(wanted) !== port) return false;
  if (!name.startsWith('*')) return canonical(name) === host;
  return host !== 'localhost' && !/^\[|^[\d.]+$/.test(host) && host.endsWith(canonical(name).slice(1));
}
