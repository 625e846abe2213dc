// Calls to the JSON services that the user set up. Their URLs are the user's own, so the address guard does not apply.
import * as z from 'zod/mini';
import { KiwiError } from '../base/errors.ts';
import { oneLine } from '../base/text/clip.ts';
import { jsonIn } from '../base/text/json.ts';
import { describeStatus, type TransferOptions, transfer, withDeadline } from './transfer.ts';

export interface Service {
  name: string;
  keyName: string;
}

const failureSchema = z.union([
  z.pipe(
    z.object({ error: z.string() }),
    z.transform(({ error }) => ({ message: error })),
  ),
  z.pipe(
    z.object({ error: z.object({ message: z.string() }) }),
    z.transform(({ error }) => error),
  ),
  z.object({ message: z.string() }),
]);

function cureFor(status: number, { keyName }: Service): string {
  if (status === 401 || status === 403) return ` Check ${keyName}, in the environment or /config.`;
  if (status === 402) return ` The account of ${keyName} is out of credit.`;
  if (status === 429) return ' Its rate limit was reached: wait before trying again.';
  return status === 451 ? ' It does not serve this site.' : '';
}

/** Follows no redirect, which could carry the key to another host. */
export async function callService<T>(
  service: Service,
  url: URL,
  options: TransferOptions & { timeoutMs?: number },
  schema: z.ZodMiniType<T>,
): Promise<T> {
  const { timeoutMs, ...request } = options;
  const headers = { accept: 'application/json', 'content-type': 'application/json', ...options.headers };
  const response = await withDeadline(url, options, (signal) =>
    transfer(url, { ...request, headers, signal }),
  );
  const json = jsonIn(new TextDecoder().decode(response.bytes));
  if (response.status >= 300) {
    const said = failureSchema.safeParse(json).data?.message;
    const detail = said ? `: ${oneLine(said, 300).replace(/\.$/, '')}` : '';
    throw new KiwiError(
      `${service.name} answered ${describeStatus(response)}${detail}.${cureFor(response.status, service)}`,
    );
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  throw new KiwiError(
    `The answer from ${url.host} is not what ${service.name} sends. Check its URL in the settings.`,
  );
}

export const bearer = (key: string | undefined): Record<string, string> =>
  key ? { authorization: `Bearer ${key}` } : {};
