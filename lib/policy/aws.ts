const READING = /^(get|describe|list|search|lookup|head|batch-(get|describe))(-|$)/;
const OTHER_READS = new Set([
  's3 ls',
  'dynamodb query',
  'dynamodb scan',
  'logs tail',
  'logs filter-log-events',
]);

/** Operations whose answer is a credential, or lets its holder in. */
const RETURNS_SECRET =
  /^(batch-)?get-(.*-)?(secret-value|password|credentials?|token|login|private-key|stream-key|api-keys?|access-details|key-pair|auth|signin|presigned)(-|$)/;
const OTHER_SECRETS = new Set([
  'cognito-idp describe-user-pool-client',
  'storagegateway describe-chap-credentials',
  'wafv2 get-decrypted-api-key',
  'appsync list-api-keys',
  'ecr get-download-url-for-layer',
]);

/** Options that decrypt the answer, log credentials, bring in unseen options, or send the call elsewhere. */
const UNSAFE_OPTIONS = [
  '--with-decryption',
  '--include-values',
  '--debug',
  '--cli-input-json',
  '--cli-input-yaml',
  '--endpoint-url',
  '--outfile',
];

/** Operations that save their answer in the file that the last operand names. */
const SAVES_FILE =
  /^get-(object(-torrent)?|export|sdk|job-output|media(-for-fragment-list)?|clip|thing-shadow|snapshot-block|raw-message-content|package-version-asset|(latest-)?configuration|hosted-configuration-version|profile|image-frame|read-set|reference|tile|map-(tile|glyphs|sprites|style-descriptor)|introspection-schema|code-binding-source)$/;

/** The CLI takes any unambiguous start of an option's name. */
function isUnsafeOption(arg: string): boolean {
  const [name = ''] = arg.split('=');
  return name.length > 3 && name !== '--include' && UNSAFE_OPTIONS.some((option) => option.startsWith(name));
}

/** Whether an AWS CLI call only looks. `args` are the words after the operation. */
export function isReadOnlyAwsCall(service: string, operation: string, args: string[]): boolean {
  const name = operation
    .replace(/([a-z\d])([A-Z])/g, '$1-$2')
    .replaceAll('_', '-')
    .toLowerCase();
  const call = `${service} ${name}`;
  if (service === 'configure' || service === 'history') return false;
  if (!READING.test(name) && !OTHER_READS.has(call)) return false;
  if (SAVES_FILE.test(name) || OTHER_SECRETS.has(call)) return false;
  if (RETURNS_SECRET.test(name) && !/-(policy|report|profile)$/.test(name)) return false;
  // A file:// value sends a local file to the service.
  return !args.some((arg) => isUnsafeOption(arg) || /(^|=)fileb?:\/\//.test(arg));
}
