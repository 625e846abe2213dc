import { expect, test } from 'vitest';
import { defaultSettings } from '../../lib/config/settings-schema.ts';
import { embedderFor } from '../../lib/knowledge/embeddings.ts';
import { sendJson, startHttp } from '../support/http.ts';

/** It refuses as llama.cpp does, and a vector counts the letters a and b. */
async function embedderTaking(longest: number) {
  const { url } = await startHttp(({ body }, response) => {
    const { input } = JSON.parse(body);
    const message = 'input (926 tokens) is too large to process. increase the physical batch size';
    if (input.some((text) => text.length > longest)) return sendJson(response, { error: { message } }, 500);
    const data = input.map((text) => ({
      embedding: ['a', 'b'].map((letter) => text.split(letter).length - 1),
    }));
    sendJson(response, { data });
  });
  const embedder = embedderFor({ ...defaultSettings(), knowledge: { embeddings: url } });
  return (texts: string[]) => embedder.embed(texts, new AbortController().signal);
}

test('a text that is too long for the model is embedded in parts, and the others as they are', async () => {
  const vectors = await (await embedderTaking(300))(['a', 'a'.repeat(500) + 'b'.repeat(500), 'b']);
  const half = Math.fround(Math.SQRT1_2);
  expect(vectors.map((vector) => [...vector])).toEqual([
    [1, 0],
    [half, half],
    [0, 1],
  ]);
});

test('a server that finds every text too long is given up on', async () => {
  await expect((await embedderTaking(0))(['a'.repeat(500)])).rejects.toThrow(/too large/);
});
