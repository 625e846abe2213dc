import { onTestFinished } from 'vitest';
import type { Script } from './model-script.ts';
import { type ModelOptions, serveModel } from './model-server.ts';

export { call, calls, cast, failure, gate, type Script, type Step, say } from './model-script.ts';

/** A scripted model for one test, which fails if Kiwi sent anything that the real service would reject. */
export async function startModel(script: Script, options?: ModelOptions) {
  const model = await serveModel(script, options);
  onTestFinished(() => {
    model.close();
    if (model.rejections.length) throw new Error(`The model server rejected: ${model.rejections.join('; ')}`);
  });
  return model;
}

export type Model = Awaited<ReturnType<typeof startModel>>;
