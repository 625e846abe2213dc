import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** llama.cpp's real server, on loopback, once its model is loaded. */
export async function startLlama(model: string, flags: string[]) {
  const port = await freePort();
  const threads = process.env.KIWI_TEST_THREADS ? ['--threads', process.env.KIWI_TEST_THREADS] : [];
  const where = ['--host', '127.0.0.1', '--port', String(port), '--offline'];
  const child = execa('llama-server', ['--model', model, '--parallel', '1', ...where, ...threads, ...flags], {
    reject: false,
    all: true,
  });
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${url}/health`).catch(() => undefined))?.ok) {
    const ended = await Promise.race([child, sleep(200)]);
    if (ended) throw new Error(`llama-server ended:\n${ended.all?.slice(-2000)}`);
  }
  return { url, stop: () => void child.kill('SIGKILL') };
}
