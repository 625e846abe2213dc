import { coversHost, hostRuleFor } from '../base/http/hosts.ts';
import { oneLine } from '../base/text/clip.ts';
import { escapeExpression } from '../base/text/expression.ts';
import type { Call, Effect, Policy, RuleOffer } from './effects.ts';
import { type Finding, findRule, TABLE } from './finding.ts';
import { matchesDenial, matchesExpression, matchesWildcard } from './names.ts';

type EffectOf<Kind> = Extract<Effect, { kind: Kind }>;

export const offerTool = (call: Call): RuleOffer => ({ key: 'allowedTools', values: call.names.slice(0, 1) });

/** The address that would really be asked for: a user name or a fragment cannot make it look like another. */
function canonicalUrl(typed: string): URL | undefined {
  if (!URL.canParse(typed)) return undefined;
  const url = new URL(typed);
  return Object.assign(url, {
    username: '',
    password: '',
    hash: '',
    hostname: url.hostname.replace(/\.$/, ''),
  });
}

export function webFinding({ url: typed }: EffectOf<'web'>, call: Call, policy: Policy): Finding {
  const granted = policy.explore?.web ? 'starting explore with web: true' : undefined;
  if (typed === undefined) {
    return { action: 'searching the web', row: TABLE.web, allowedBy: granted, offer: () => offerTool(call) };
  }
  const { trusted, blocked } = policy.rules.toolsSettings.web_fetch;
  const url = canonicalUrl(typed);
  const spellings = url ? [url.href, ...(url.href === `${url.origin}/` ? [url.origin] : [])] : [];
  // A server reads /%61dmin as /admin.
  const decoded = spellings.map((each) => each.replace(/%[2-7][\da-f]/gi, decodeURIComponent));
  // People block `*.example.com` and `example.com/admin/*`, without a scheme.
  const bare = url ? [url.hostname, ...decoded.map((each) => each.replace(/^\w+:\/\//, ''))] : [];
  const rule = (list: string, patterns: string[], texts: string[]): string | undefined =>
    findRule(`toolsSettings.web_fetch.${list}`, patterns, (pattern) =>
      texts.some((text) => (list === 'blocked' ? matchesDenial : matchesExpression)(pattern, text)),
    );
  return {
    action: `fetching ${oneLine(url?.href ?? typed, 200)}`,
    row: TABLE.web,
    deniedBy: rule('blocked', blocked, [typed, ...spellings, ...decoded, ...bare]),
    allowedBy: rule('trusted', trusted, spellings) ?? granted,
    offer:
      url &&
      (() => ({ key: 'toolsSettings.web_fetch.trusted', values: [`${escapeExpression(url.origin)}/.*`] })),
  };
}

export function hostFinding(endpoint: EffectOf<'host'>, { rules }: Policy): Finding {
  const key = 'network.allowedHosts';
  return {
    action: `letting a command reach ${oneLine(hostRuleFor(endpoint), 300)}`,
    row: TABLE.host,
    allowedBy: findRule(key, rules.network.allowedHosts, (rule) => coversHost(rule, endpoint)),
    // To allow a tool is not to open the network to what it runs.
    guarded: true,
    offer: () => ({ key, values: [hostRuleFor(endpoint)] }),
  };
}

export function awsDenial(service: string, policy: Policy): string | undefined {
  // The CLI has two names for the one service.
  const names = /^s3(api)?$/i.test(service) ? ['s3', 's3api'] : [service.toLowerCase()];
  return findRule(
    'toolsSettings.aws.deniedServices',
    policy.rules.toolsSettings.aws.deniedServices,
    (pattern) => names.some((name) => matchesWildcard(pattern.toLowerCase(), name)),
  );
}

export function awsFinding({ service, operation, readOnly }: EffectOf<'aws'>, policy: Policy): Finding {
  const { aws } = policy.rules.toolsSettings;
  const listed = (list: 'allowedServices' | 'readableServices'): string | undefined =>
    findRule(`toolsSettings.aws.${list}`, aws[list], (pattern) => matchesWildcard(pattern, service));
  const reads =
    listed('readableServices') ?? (aws.autoAllowReadonly ? 'toolsSettings.aws.autoAllowReadonly' : undefined);
  return {
    action: `calling AWS ${oneLine(`${service} ${operation}`)}${readOnly ? '' : ' (not read-only)'}`,
    row: readOnly ? TABLE.awsRead : TABLE.awsChange,
    deniedBy: awsDenial(service, policy),
    allowedBy: listed('allowedServices') ?? (readOnly ? reads : undefined),
    offer: () => ({
      key: `toolsSettings.aws.${readOnly ? 'readable' : 'allowed'}Services`,
      values: [service],
    }),
  };
}

export function mcpFinding({ server, tool, readOnly }: EffectOf<'mcp'>): Finding {
  const name = `@${server}/${tool}`;
  return {
    action: `calling the MCP tool ${oneLine(name, 120)}${readOnly ? '' : ' (not marked read-only)'}`,
    row: readOnly ? TABLE.readOnlyMcp : TABLE.mcp,
    offer: () => ({ key: 'allowedTools', values: [name] }),
  };
}

export function agentFinding({ name, web }: EffectOf<'agent'>, policy: Policy): Finding {
  const { availableAgents, trustedAgents, deniedAgents } = policy.rules.toolsSettings.subagent;
  const key = 'toolsSettings.subagent.trustedAgents';
  const matches = (pattern: string): boolean => matchesWildcard(pattern, name);
  const available = !availableAgents.length || availableAgents.some(matches);
  const explores = name === 'explore';
  return {
    action: `starting the ${oneLine(name)} agent${explores && web ? ' with the web' : ''}`,
    row: explores ? TABLE[web ? 'agentWithWeb' : 'read'] : TABLE.agent,
    deniedBy: available
      ? findRule('toolsSettings.subagent.deniedAgents', deniedAgents, matches)
      : `toolsSettings.subagent.availableAgents (${availableAgents.join(', ')})`,
    allowedBy: findRule(key, trustedAgents, matches),
    offer: () => ({ key, values: [name] }),
  };
}
