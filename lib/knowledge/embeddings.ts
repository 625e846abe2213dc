import * as z from 'zod/mini';
import { KiwiError } from '../base/errors.ts';
import type { Settings } from '../config/settings-schema.ts';
import { keyAt } from '../models/choice.ts';
import { bearer, callService } from '../web/service.ts';

export const EMBEDDING_BATCH = 32;
const DEFAULT_MODEL = 'text-embedding-3-small';
/** A local server may have to load its model first. */
const TIMEOUT_MS = 120_000;
const TOO_LONG = /too (large|long)|context (length|size)/i;
const SHORTEST_SPLIT = 100;

export interface Embedder {
  /** Vectors compare only within one space. */
  space: string;
  /** One vector of length 1 for each text. */
  embed(texts: string[], signal: AbortSignal): Promise<Float32Array[]>;
}

function unitVector(values: number[]): Float32Array {
  const length = Math.hypot(...values) || 1;
  return Float32Array.from(values, (value) => value / length);
}

export function embedderFor(settings: Settings): Embedder | undefined {
  const { embeddings, embeddingsModel: model = DEFAULT_MODEL } = settings.knowledge;
  if (!embeddings) return undefined;
  const url = new URL(embeddings);
  url.pathname = url.pathname.replace(/^(\/v1)?\/?$/, '/v1/embeddings');

  async function embedBatch(input: string[], signal: AbortSignal): Promise<Float32Array[]> {
    const { apiKey, keyName = 'OPENAI_API_KEY' } = keyAt(url, settings);
    const { data } = await callService(
      { name: 'The embeddings endpoint', keyName },
      url,
      {
        method: 'POST',
        headers: bearer(apiKey),
        body: JSON.stringify({ model, input }),
        signal,
        timeoutMs: TIMEOUT_MS,
        isFinal: ({ bytes }) => TOO_LONG.test(bytes.toString()),
      },
      z.object({
        data: z.array(z.object({ index: z.optional(z.number()), embedding: z.array(z.number()) })),
      }),
    );
    if (data.length !== input.length)
      throw new KiwiError(`The embeddings endpoint sent ${data.length} vectors for ${input.length} texts.`);
    return data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => unitVector(embedding));
  }

  /** Small models take a few hundred tokens. A text that is over that gets the mean of its halves. */
  async function embedFitting(texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
    try {
      return await embedBatch(texts, signal);
    } catch (error) {
      if (!(error instanceof KiwiError && TOO_LONG.test(error.message))) throw error;
      if (texts.length > 1) {
        const vectors: Float32Array[] = [];
        for (const text of texts) vectors.push(...(await embedFitting([text], signal)));
        return vectors;
      }
      const characters = [...(texts[0] ?? '')];
      if (characters.length < SHORTEST_SPLIT) throw error;
      const halves = [characters.splice(0, characters.length / 2), characters].map((half) => half.join(''));
      const [first = [], second = []] = await embedFitting(halves, signal);
      return [unitVector(Array.from(first, (value, at) => value + (second[at] ?? 0)))];
    }
  }

  return {
    space: `${url.host} ${model}`,
    async embed(texts, signal) {
      const vectors: Float32Array[] = [];
      for (let start = 0; start < texts.length; start += EMBEDDING_BATCH)
        vectors.push(...(await embedFitting(texts.slice(start, start + EMBEDDING_BATCH), signal)));
      return vectors;
    },
  };
}

export const packVector = (vector: Float32Array): string => Buffer.from(vector.buffer).toString('base64');

/** The cosine of the angle between them. */
export function similarity(query: Float32Array, packed: string): number {
  const bytes = Buffer.from(packed, 'base64');
  if (bytes.length !== query.byteLength) return 0;
  return query.reduce((sum, value, index) => sum + value * bytes.readFloatLE(index * 4), 0);
}
