import * as z from 'zod/mini';
import { KiwiError } from '../../base/errors.ts';
import { absolutePath } from '../../base/project-dirs.ts';
import { shellWord } from '../../base/text/shell.ts';
import { isReadOnlyAwsCall } from '../../policy/aws.ts';
import { defineTool, described } from '../tool.ts';
import { outputOf, runInCall } from './result.ts';

/** The CLI's own retries and pagination take longer than a shell command's usual time. */
const LEAST_TIMEOUT_SECONDS = 120;
const NOT_FOUND = 127;

const word = z.string().check(z.regex(/^[A-Za-z\d][\w-]*$/, 'must be one word; options go in parameters'));

const schema = z.object({
  service_name: described(word, 'As in the CLI: s3api, ec2'),
  operation_name: described(word, 'As in the CLI: list-buckets'),
  parameters: described(
    z.optional(z.record(z.string(), z.unknown())),
    'Options by name, as in {"bucket": "b"}. true is a bare flag; lists and objects go as JSON',
  ),
  region: z.optional(z.string()),
  profile_name: z.optional(z.string()),
});
type Input = z.output<typeof schema>;

/** `DBInstanceId`, `db_instance_id` and `--db-instance-id` are one name. */
function kebab(name: string): string {
  return name
    .replace(/^-+/, '')
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, '$&-')
    .replaceAll('_', '-')
    .toLowerCase();
}

/** A value is joined to its name, so that none can pass for an option. */
function option(name: string, value: unknown): string[] {
  if (value === null || value === undefined) return [];
  if (value === true || value === '') return [`--${name}`];
  if (value === false) return name.startsWith('no-') ? [] : [`--no-${name}`];
  return [`--${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`];
}

function callOf(input: Input): { service: string; operation: string; options: string[] } {
  const options = [
    ...Object.entries(input.parameters ?? {}).flatMap(([name, value]) => option(kebab(name), value)),
    ...option('region', input.region || undefined),
    ...option('profile', input.profile_name || undefined),
  ];
  return { service: input.service_name.toLowerCase(), operation: kebab(input.operation_name), options };
}

function argvOf(input: Input): string[] {
  const { service, operation, options } = callOf(input);
  return ['aws', service, operation, ...options];
}

/** The files that the CLI loads: for a whole value, or after `@=` inside its shorthand. */
function filesOf(options: string[]): string[] {
  return options.flatMap((each) => {
    const whole = /^[^=]*=fileb?:\/\/(.*)$/s.exec(each)?.[1];
    const inner = each.matchAll(/@\s*=\s*(?:(["'])fileb?:\/\/(.*?)\1|fileb?:\/\/([^,\]}]*))/gs);
    return whole === undefined ? [...inner].map((match) => match[2] ?? match[3]?.trim() ?? '') : [whole];
  });
}

export const aws = defineTool({
  name: 'aws',
  aliases: ['use_aws'],
  deferred: true,
  description: 'Call one operation of the AWS CLI. It takes no operands: for S3 use s3api, or bash.',
  schema,
  title: (input) => `AWS ${argvOf(input).slice(1, 3).join(' ')}`,
  effects(input, dirs) {
    const { service, operation, options } = callOf(input);
    return [
      { kind: 'aws', service, operation, readOnly: isReadOnlyAwsCall(service, operation, options) },
      ...filesOf(options).map((file) => ({ kind: 'read' as const, path: absolutePath(dirs, file) })),
    ];
  },
  preview: async (input) => ({ body: argvOf(input).map(shellWord).join(' '), language: 'bash' }),
  async run(input, context) {
    // The CLI would expand these, and so read a file other than the one that was judged.
    const unclear = filesOf(callOf(input).options).find((file) =>
      /[$\\]|^~[^/]|[^./][^/]*\/\.\.(\/|$)/.test(file),
    );
    if (unclear)
      throw new KiwiError(
        `Not run: write file://${unclear} as a plain path, without $, \\, ~user or dir/.. in it.`,
      );
    const argv = argvOf(input);
    const timeoutSeconds = Math.max(LEAST_TIMEOUT_SECONDS, context.settings.current.bash.timeout);
    // Never confined: it needs the network, and its cache of credentials in the home folder.
    const launch = { argv, label: argv.join(' '), confinement: { readOnly: false, workspace: false } };
    const result = await runInCall(launch, context, { timeoutSeconds });
    if (result.outcome === 'exited' && result.status === NOT_FOUND)
      throw new KiwiError('The AWS CLI (aws) is not installed, or not on PATH. Ask the user to install it.');
    return outputOf(result, `after ${timeoutSeconds} s. Ask for less, as with max-items.`);
  },
});
