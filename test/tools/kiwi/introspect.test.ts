import { expect, test } from 'vitest';
import { readManual, searchManual } from '../../../lib/tools/kiwi/manual.ts';
import { turn } from '../../support/kiwi.ts';
import { call, calls, say } from '../../support/model.ts';
import { scratch } from '../../support/scratch.ts';

// An answer is known by a public name that it must give, so that the manual can be reworded freely.
test.each([
  ['how do I save a conversation?', /\/chat save/],
  ['can I resume the conversation from yesterday?', /--continue|--resume|\/chat resume/],
  ['how do I undo what Kiwi changed?', /\/rewind/],
  ['how do I review all the changes so far?', /\/diff/],
  ['where do I put my API key?', /ANTHROPIC_API_KEY/],
  ['how do I switch to another model?', /\/model/],
  ['can I use Ollama?', /baseUrl/],
  ['I am behind a corporate proxy', /HTTPS_PROXY/],
  ['how do I allow a command without being asked every time?', /allowedCommands/],
  ['what does plan mode do?', /`plan`/],
  ['how do I deny reading a folder?', /deniedPaths/],
  ['how do I add an MCP server?', /mcp\.json|\/mcp add/],
  ['how do I write my own skill?', /user-invocable/],
  ['how do I open the pane in tmux?', /kiwi pane/],
  ['how do I change the key mappings in Neovim?', /<Plug>\(kiwi-/],
  ['how do I run a command in the background?', /bash_background|\/jobs/],
  ['why can it not fetch localhost?', /web\.allowHosts/],
  ['how do I index my documents?', /\/knowledge add/],
  ['how do I make it remember something?', /\/memory/],
  ['where is the config file?', /config\.json/],
  ['what are subagents?', /`explore`/],
  ['how do I report a bug?', /report\.url/],
  ['how do I quit?', /\/exit|Ctrl-D/],
  ['what keyboard shortcuts are there?', /<Leader>k/],
  ['how do I install the plugin?', /lazy\.nvim/],
  ['how do I turn off colors?', /NO_COLOR/],
  ['how do I disable a tool?', /\/tools/],
])('%s', (question, answer) => {
  const best = searchManual(readManual(), question);
  expect(best.map(({ text }) => text).join('\n')).toMatch(answer);
});

test('the built program answers with sections, a page or the index', async () => {
  const inputs = [{ query: 'proxies' }, { page: 'web' }, { page: '../package.json' }, { query: 'xyzzy' }, {}];
  const { results } = await turn(scratch(), [
    calls(...inputs.map((input) => ['introspect', input])),
    say('Done'),
  ]);
  const [sections, page, missing, unmatched, index] = results.map(({ text }) => text);
  expect(sections).toMatch(/^\[models.md\]\n##/);
  expect(page).toMatch(/^# .*web_search/s);
  expect(missing).toMatch(/no page.*web\.md/);
  expect(unmatched).toBe(`No section matches. ${index}`);
  expect(index).toMatch(/^kiwi.txt .*^web.md /ms);
});

test('in progressive mode a question gets only the index', async () => {
  const box = scratch();
  box.configure({ introspect: { progressiveMode: true } });
  const script = [
    call('introspect', { query: 'proxies' }),
    call('introspect', { page: 'models.md' }),
    say('Done'),
  ];
  const [index, page] = (await turn(box, script)).results.map(({ text }) => text);
  expect(index).toContain('models.md');
  expect(index).not.toContain('HTTPS_PROXY');
  expect(page).toContain('HTTPS_PROXY');
});
