// The demo's model. It follows what the user answers, so that it never claims what did not happen.
import { type Body, call, type Step, say } from '../support/model-script.ts';
import { resultsOf, userTextOf } from '../support/model-server.ts';
import { taskScript } from '../support/task.ts';

const END = say('The script of this demo ends here. With a key, `npm start` gives you a real model.');

function inlineEdit(request: Body): Step {
  if (resultsOf(request).length) return say('Done.');
  const old_string = 'export interface Line {';
  const new_string = `/** One product in a cart. \`price\` is for one of them. */\n${old_string}`;
  return call('edit_file', { path: 'src/cart.ts', old_string, new_string });
}

export function demoScript() {
  const steps = taskScript();
  return (request: Body): Step => {
    if (userTextOf(request).includes('The selection is')) return inlineEdit(request);
    const last = resultsOf(request).at(-1);
    const next = steps.shift() ?? END;
    if (!last?.isError) return next;
    // The wrong edit was sent back, so the right one starts from the old line.
    if (last.text.includes("'count'") && next.calls) {
      const input = {
        path: 'src/cart.ts',
        old_string: 'line.price;',
        new_string: 'line.price * line.quantity;',
      };
      return call('edit_file', input, next.text);
    }
    steps.length = 0;
    return END;
  };
}
