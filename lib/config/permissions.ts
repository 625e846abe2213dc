// Rules in Claude Code's syntax, such as Bash(npm test:*), turned into Kiwi's own lists.
import { escapeExpression } from '../base/text/expression.ts';
import { toolsForClaudeName } from '../dialects/claude.ts';

export const PERMISSION_LISTS = ['allow', 'ask', 'deny'] as const;
export type PermissionList = (typeof PERMISSION_LISTS)[number];

/** An entry of one of Kiwi's lists. */
export type Entry = [key: string, pattern: string];

/** For each kind of rule, the list that allows and the one that denies. */
const LISTS = {
  tool: ['allowedTools', 'deniedTools'],
  command: ['toolsSettings.shell.allowedCommands', 'toolsSettings.shell.deniedCommands'],
  read: ['toolsSettings.read.allowedPaths', 'toolsSettings.read.deniedPaths'],
  write: ['toolsSettings.write.allowedPaths', 'toolsSettings.write.deniedPaths'],
  url: ['toolsSettings.web_fetch.trusted', 'toolsSettings.web_fetch.blocked'],
  agent: ['toolsSettings.subagent.trustedAgents', 'toolsSettings.subagent.deniedAgents'],
} as const;

const wildcards = (text: string, any: string): string => text.split(/\*+/).map(escapeExpression).join(any);

function commandExpression(specifier: string): string {
  const [, prefix] = /^(.*?)\s*[: ]\*$/s.exec(specifier) ?? [];
  const text = (prefix ?? specifier).replace(/\\([()])/g, '$1');
  return wildcards(text, '.*') + (prefix === undefined ? '' : '(\\s.*)?');
}

/** Kiwi's deny patterns without a folder match on the whole disk, so each is tied to where it starts. */
function pathPattern(specifier: string, allows: boolean): string {
  if (specifier.startsWith('//')) return specifier.slice(1);
  if (specifier.startsWith('/')) return `.${specifier}`;
  if (/^(~|\.\.?)(\/|$)/.test(specifier)) return specifier;
  const anyDepth = allows ? /^[^/]+\/?$/ : /^[^/]+(\/(\*\*)?)?$/;
  return anyDepth.test(specifier) ? `./**/${specifier}` : `./${specifier}`;
}

function urlExpression(domain: string): string {
  const name = domain.trim().toLowerCase().replace(/\.$/, '');
  const [, below, rest = ''] = /^(\*\.)?(.*)$/s.exec(name) ?? [];
  const host = name === '*' ? '[^/]+' : (below ? '[^/:@]+\\.' : '') + wildcards(rest, '[^/:@.]*');
  return `https?://${host}(:\\d+)?(/.*)?`;
}

function toolNames(name: string, allows: boolean): string[] | { fault: string } {
  const [, server, tool = '*'] = /^mcp__(.+?)(?:__(.+))?$/.exec(name) ?? [];
  if (allows && /[*?]/.test(server ?? name)) return { fault: 'an allow rule must name its tool or server' };
  if (server) return [`@${server}/${tool}`];
  // Kiwi's own names, which are in lower case, work here too.
  if (name === '*' || /^[a-z@]/.test(name)) return [name];
  // Edit stands for every tool that changes files, as it does in Claude Code.
  const names = name === 'Edit' ? ['write'] : toolsForClaudeName(name);
  return names.length ? names : { fault: `Kiwi has no tool ${name}` };
}

/** An ask rule translates as a deny rule does: the gate gives it the milder meaning. */
export function translateRule(list: PermissionList, rule: string): Entry[] | { fault: string } {
  const allows = list === 'allow';
  const entries = (kind: keyof typeof LISTS, ...patterns: string[]): Entry[] =>
    patterns.map((pattern) => [LISTS[kind][allows ? 0 : 1], pattern]);
  // Pasted from a web page, these would make a rule look right and match nothing.
  const plain = rule
    .replace(/[\u00a0\u202f]/g, ' ')
    .replace(/[\u200b\u2060\ufeff]/g, '')
    .trim();
  const [, name, typed = ''] = /^([\w@/*.:-]+)\s*(?:\((.*)\))?$/s.exec(plain) ?? [];
  const specifier = typed.trim();
  if (name === undefined) return { fault: 'a rule is written Tool or Tool(what)' };
  if (specifier === '' || (specifier === '*' && !/^(Read|Edit)$/.test(name))) {
    const names = toolNames(name, allows);
    return 'fault' in names ? names : entries('tool', ...names);
  }
  switch (name) {
    case 'Bash':
      return entries('command', commandExpression(specifier));
    case 'WebFetch':
      return specifier.startsWith('domain:')
        ? entries('url', urlExpression(specifier.slice('domain:'.length)))
        : { fault: 'write it as WebFetch(domain:HOST)' };
    case 'Agent':
    case 'Task':
      return specifier.includes(':')
        ? { fault: "Kiwi has no rules on a tool's parameters" }
        : entries('agent', ...new Set([specifier, specifier.toLowerCase()]));
  }
  const access = /^(Read|Glob|Grep|LS)$/.test(name)
    ? 'read'
    : /^((Multi|Notebook)?Edit|Write)$/.test(name) && 'write';
  if (!access) return { fault: `Kiwi has no rules of the form ${name}(...)` };
  if (specifier.startsWith('!')) return { fault: 'a rule cannot take another back' };
  // Claude Code consults only Read and Edit. Whoever wrote another in a deny list meant it all the same.
  if (allows && !/^(Read|Edit)$/.test(name))
    return { fault: `write it as ${access === 'read' ? 'Read' : 'Edit'}(${specifier})` };
  return entries(access, pathPattern(specifier, allows));
}

/** Nothing, for a rule that cannot be translated: whoever read it has said so. */
export function entriesOf(list: PermissionList, rule: string): Entry[] {
  const entries = translateRule(list, rule);
  return 'fault' in entries ? [] : entries;
}

/** For a file whose `/path` starts in `folder`, and not at the project's root. */
export function anchoredAt(folder: string, rule: string): string {
  const literal = folder.replace(/[\\*?[\]{}]/g, '\\$&');
  return rule.replace(/^(?!Bash)(\w+)\(\/(?!\/)/, (_whole, tool) => `${tool}(/${literal}/`);
}
