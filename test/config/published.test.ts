// What is published about the settings follows from their schema. `vitest run -u` rewrites schema/.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { agentSchema } from '../../lib/config/agents.ts';
import { KEY_NAMES } from '../../lib/config/credentials.ts';
import { hooksSchema } from '../../lib/config/hooks.ts';
import { about } from '../../lib/config/settings-fields.ts';
import { ALIASES, describeSettings, rulesSchema, settingsSchema } from '../../lib/config/settings-schema.ts';
import { repository } from '../support/scratch.ts';

function jsonSchemaOf(schema: z.ZodMiniObject, title: string, open: boolean) {
  const { $schema, ...root } = z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    override({ zodSchema, jsonSchema }) {
      jsonSchema.description = about.get(zodSchema)?.description;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.properties && !jsonSchema.additionalProperties)
        Object.assign(jsonSchema, { required: undefined, additionalProperties: false });
    },
  });
  const tools = root.properties.toolsSettings;
  tools.patternProperties = {
    '^@[^/]+/.': { type: 'object', description: 'Fixed arguments for this MCP tool' },
  };
  for (const [holder, pointer, aliases] of [
    [root, '#', ALIASES['']],
    [tools, '#/properties/toolsSettings', ALIASES.toolsSettings],
  ])
    for (const name of Object.keys(holder.properties))
      for (const alias of aliases[name] ?? [])
        holder.properties[alias] = { $ref: `${pointer}/properties/${name}` };
  root.properties.$schema = { type: 'string' };
  return `${JSON.stringify({ $schema, title, ...root, additionalProperties: open }, null, 2)}\n`;
}

test('schema/config.schema.json is up to date', async () => {
  await expect(
    jsonSchemaOf(z.extend(settingsSchema, { hooks: hooksSchema() }), 'Kiwi settings', false),
  ).toMatchFileSnapshot(join(repository, 'schema/config.schema.json'));
});

test('schema/agent.schema.json is up to date', async () => {
  const schema = z.object({ ...agentSchema.shape, ...rulesSchema.shape });
  await expect(jsonSchemaOf(schema, 'Kiwi agent file', true)).toMatchFileSnapshot(
    join(repository, 'schema/agent.schema.json'),
  );
});

test('the manual has every setting with its default, and every key, alias and agent field', () => {
  const manual = readFileSync(join(repository, 'doc/settings.md'), 'utf8');
  for (const { key, default: value } of describeSettings()) {
    const shown =
      value === undefined ? 'none' : `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
    expect(manual).toContain(`| \`${key}\` | ${shown} |`);
  }
  const aliases = Object.values(ALIASES).flatMap((table) => Object.values(table).flat());
  for (const name of [...KEY_NAMES, ...aliases, ...Object.keys(agentSchema.shape)])
    expect(manual).toContain(`\`${name}\``);
});
