// Rewrites a Llama or BERT model from Hugging Face's files into llama.cpp's one. llama.cpp's own converter needs
// Python and PyTorch, and conda-forge's package leaves it out.
import { appendFileSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const ALIGNMENT = 32;
const [UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY] = [4, 5, 6, 7, 8, 9];
const [NORMAL, CONTROL] = [1, 3];
const TENSOR_TYPES = { F32: 0, BF16: 30 };

/** @param {number} value */
const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
/** @param {number} value */
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
/** @param {string} text */
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
/** @param {Buffer} bytes */
const aligned = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
/** @param {number} value */
const float = (value) => Buffer.concat([u32(FLOAT32), Buffer.from(Float32Array.of(value).buffer)]);

/** @param {Buffer | string | number | boolean | string[] | number[]} value */
function typed(value) {
  if (Buffer.isBuffer(value)) return value;
  if (typeof value === 'string') return Buffer.concat([u32(STRING), string(value)]);
  if (typeof value === 'number') return Buffer.concat([u32(UINT32), u32(value)]);
  if (typeof value === 'boolean') return Buffer.concat([u32(BOOL), Buffer.of(Number(value))]);
  const items = value.map((item) => (typeof item === 'string' ? string(item) : u32(item)));
  return Buffer.concat([
    u32(ARRAY),
    u32(typeof value[0] === 'string' ? STRING : INT32),
    u64(value.length),
    ...items,
  ]);
}

/** Each tensor's name there, by a part of its name here. The first match counts. */
const NAMES = Object.entries({
  embed_tokens: 'token_embd',
  'model.norm': 'output_norm',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  q_proj: 'attn_q',
  k_proj: 'attn_k',
  v_proj: 'attn_v',
  o_proj: 'attn_output',
  gate_proj: 'ffn_gate',
  up_proj: 'ffn_up',
  down_proj: 'ffn_down',
  word_embeddings: 'token_embd',
  position_embeddings: 'position_embd',
  token_type_embeddings: 'token_types',
  'embeddings.LayerNorm': 'token_embd_norm',
  'self.query': 'attn_q',
  'self.key': 'attn_k',
  'self.value': 'attn_v',
  'attention.output.dense': 'attn_output',
  'attention.output.LayerNorm': 'attn_output_norm',
  'intermediate.dense': 'ffn_up',
  'output.dense': 'ffn_down',
  'output.LayerNorm': 'layer_output_norm',
});

/**
 * @param {Record<string, any>} config
 * @param {{ model: { vocab: Record<string, number>, merges?: string[] }, added_tokens: { id: number }[] }} tokenizer
 */
function metadataOf(config, { model, added_tokens }) {
  const kind = config.model_type;
  const special = new Set(added_tokens.map(({ id }) => id));
  /** @type {string[]} */
  const tokens = [];
  for (const [token, id] of Object.entries(model.vocab)) tokens[id] = token;
  const common = {
    'general.architecture': kind,
    [`${kind}.block_count`]: config.num_hidden_layers,
    [`${kind}.context_length`]: config.max_position_embeddings,
    [`${kind}.embedding_length`]: config.hidden_size,
    [`${kind}.feed_forward_length`]: config.intermediate_size,
    [`${kind}.attention.head_count`]: config.num_attention_heads,
    'tokenizer.ggml.token_type': tokens.map((_, id) => (special.has(id) ? CONTROL : NORMAL)),
  };
  if (kind === 'bert')
    return {
      ...common,
      'bert.attention.layer_norm_epsilon': float(config.layer_norm_eps),
      'bert.attention.causal': false,
      'tokenizer.ggml.model': 'bert',
      'tokenizer.ggml.token_type_count': config.type_vocab_size,
      // WordPiece marks the pieces that continue a word; llama.cpp marks those that start one.
      'tokenizer.ggml.tokens': tokens.map((token) =>
        /^\[.+\]$/.test(token) ? token : token.startsWith('##') ? token.slice(2) : `▁${token}`,
      ),
    };
  return {
    ...common,
    'llama.attention.head_count_kv': config.num_key_value_heads,
    'llama.attention.layer_norm_rms_epsilon': float(config.rms_norm_eps),
    'llama.rope.freq_base': float(config.rope_theta),
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': 'smollm',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.merges': model.merges,
    'tokenizer.ggml.bos_token_id': config.bos_token_id,
    'tokenizer.ggml.eos_token_id': config.eos_token_id,
    'tokenizer.ggml.add_bos_token': false,
  };
}

/**
 * Rotary positions pair a head's two halves in one layout, and its neighbouring rows in the other.
 * @param {Buffer} bytes
 * @param {number} rows
 * @param {number} headRows
 */
function interleaved(bytes, rows, headRows) {
  const width = bytes.length / rows;
  return Buffer.concat(
    Array.from({ length: rows }, (_, row) => {
      const inHead = row % headRows;
      const from = row - inHead + (inHead % 2) * (headRows / 2) + (inHead >> 1);
      return bytes.subarray(from * width, (from + 1) * width);
    }),
  );
}

/**
 * @param {string} folder With config.json, tokenizer.json and model.safetensors.
 * @param {string} output
 */
export function convert(folder, output) {
  /** @param {string} name */
  const json = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  const config = json('config.json');
  const weights = openSync(join(folder, 'model.safetensors'), 'r');
  /** @type {(start: number, length: number) => Buffer} */
  const read = (start, length) => {
    const bytes = Buffer.alloc(length);
    readSync(weights, bytes, 0, length, start);
    return bytes;
  };
  const headerLength = Number(read(0, 8).readBigUInt64LE());
  /** @type {Record<string, { dtype: 'F32' | 'BF16', shape: number[], data_offsets: [number, number] }>} */
  const header = JSON.parse(read(8, headerLength).toString());

  const tensors = Object.entries(header).flatMap(([name, { dtype, shape, data_offsets }]) => {
    const known = NAMES.find(([part]) => name.includes(part))?.[1];
    if (!known) return [];
    const layer = /\.(\d+)\./.exec(name)?.[1];
    const [start, end] = data_offsets;
    // llama.cpp wants its vectors in 32 bits, whose upper half a bfloat16 is.
    const widen = dtype === 'BF16' && shape.length === 1;
    const bytes = () => {
      const stored = read(8 + headerLength + start, end - start);
      if (widen) return Buffer.from(Uint32Array.from(new Uint16Array(stored.buffer), (n) => n << 16).buffer);
      if (!/[qk]_proj/.test(name)) return stored;
      return interleaved(stored, shape[0] ?? 0, config.hidden_size / config.num_attention_heads);
    };
    return {
      name: `${layer ? `blk.${layer}.` : ''}${known}.${name.split('.').at(-1)}`,
      type: TENSOR_TYPES[widen ? 'F32' : dtype],
      length: (end - start) * (widen ? 2 : 1),
      shape,
      bytes,
    };
  });

  const metadata = Object.entries(metadataOf(config, json('tokenizer.json')));
  /** @type {Buffer[]} */
  const parts = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(metadata.length)];
  for (const [key, value] of metadata) parts.push(string(key), typed(value));
  let offset = 0;
  for (const { name, shape, type, length } of tensors) {
    parts.push(string(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset));
    offset += Math.ceil(length / ALIGNMENT) * ALIGNMENT;
  }
  writeFileSync(output, aligned(Buffer.concat(parts)));
  for (const { bytes } of tensors) appendFileSync(output, aligned(bytes()));
}
