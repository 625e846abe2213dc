// Fetches the models that the live tests run, once, into .tools/models.
import { existsSync, mkdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root, run } from '../run.js';
import { convert } from './gguf.js';

const HUB = process.env.HF_ENDPOINT ?? 'https://huggingface.co';
const FILES = ['config.json', 'tokenizer.json', 'model.safetensors'];

/**
 * The path of a model in llama.cpp's format.
 * @param {string} name On Hugging Face.
 * @param {string} quantization
 * @param {string} server The path of llama-server, beside which llama-quantize is.
 */
export function ensureModel(name, quantization, server) {
  const folder = join(root, '.tools', 'models', name.replace('/', '--'));
  const model = `${folder}.${quantization}.gguf`;
  if (existsSync(model)) return model;
  console.error(`Fetching ${name} from ${HUB} into ${folder}`);
  mkdirSync(folder, { recursive: true });
  for (const file of FILES)
    run('curl', ['-fL', '--progress-bar', '-o', join(folder, file), `${HUB}/${name}/resolve/main/${file}`]);
  const [whole, small] = [join(folder, 'whole.gguf'), join(folder, 'small.gguf')];
  convert(folder, whole);
  run(join(dirname(realpathSync(server)), 'llama-quantize'), [whole, small, quantization], { stdio: 'pipe' });
  renameSync(small, model);
  rmSync(folder, { recursive: true });
  return model;
}
