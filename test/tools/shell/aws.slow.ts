import { expect, test } from 'vitest';
import { aws } from '../../../lib/tools/shell/aws.ts';
import { startHttp } from '../../support/http.ts';
import { kiwi } from '../../support/kiwi.ts';
import { call, say, startModel } from '../../support/model.ts';
import { type Scratch, scratch } from '../../support/scratch.ts';

const dirs = { cwd: '/work', project: '/work' };

/** One turn with the real AWS CLI, which knows only a loopback endpoint. */
async function callAws(box: Scratch, inputs: object[], flags: string[]) {
  const requests: { target: string; body: unknown; signature: string }[] = [];
  const { url } = await startHttp((request, response) => {
    const { 'x-amz-target': target, authorization: signature } = request.headers;
    requests.push({ target, signature, body: JSON.parse(request.body) });
    response.end(target.endsWith('ListTables') ? '{"TableNames": ["users"]}' : '{}');
  });
  const model = await startModel([
    ...inputs.map((input) => call('use_aws', { service_name: 'dynamodb', ...input })),
    say('done'),
  ]);
  const env = {
    ...model.env,
    AWS_ENDPOINT_URL: url,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_DEFAULT_REGION: 'us-east-1',
  };
  await kiwi(box, ['-p', 'go', ...flags], { env });
  return { requests, results: model.results() };
}

test('parameters reach the service as they were given', async () => {
  const box = scratch({ 'item.json': '{"id": {"S": "from file"}}' });
  const key = { id: { S: "$(touch x); 'a'" } };
  const { requests, results } = await callAws(
    box,
    [
      { operation_name: 'ListTables', region: 'eu-west-1' },
      {
        operation_name: 'get_item',
        parameters: { TableName: '--debug', key, consistent_read: false, '--attributes-to-get': ['a', 'b'] },
      },
      { operation_name: 'put-item', parameters: { 'table-name': 'users', item: 'file://item.json' } },
    ],
    ['--yolo'],
  );
  expect(JSON.parse(results[0].text)).toEqual({ TableNames: ['users'] });
  expect(requests[0].signature).toContain('/eu-west-1/');
  expect(requests.slice(1).map(({ body }) => body)).toEqual([
    { TableName: '--debug', Key: key, ConsistentRead: false, AttributesToGet: ['a', 'b'] },
    { TableName: 'users', Item: { id: { S: 'from file' } } },
  ]);
});

test('in work mode a read runs, and a change does not', async () => {
  const inputs = [
    { operation_name: 'list-tables' },
    { operation_name: 'delete-table', parameters: { table_name: 'users' } },
  ];
  const { requests, results } = await callAws(scratch(), inputs, ['--mode', 'work']);
  expect(requests.map(({ target }) => target)).toEqual(['DynamoDB_20120810.ListTables']);
  expect(results.map(({ isError }) => isError)).toEqual([false, true]);
});

test('a denied file is not sent, by name or through a variable, and an option is no service', async () => {
  const box = scratch({ 'private/item.json': '{"id": {"S": "hush"}}' });
  box.configure({ toolsSettings: { read: { deniedPaths: ['private'] } } });
  const put = (item: string) => ({ operation_name: 'put-item', parameters: { 'table-name': 'users', item } });
  const inputs = [
    put('file://private/item.json'),
    put('file://$FOLDER/item.json'),
    { service_name: '--debug', operation_name: 'x' },
  ];
  const { requests, results } = await callAws(box, inputs, ['--yolo']);
  expect(requests).toEqual([]);
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringContaining('deniedPaths'),
    expect.stringContaining('as a plain path'),
    expect.stringContaining('must be one word'),
  ]);
});

test.each([
  ['fileb:///etc/a b,c', ['/etc/a b,c']],
  ['Key=a,Value@=file://one,Other@="file://two, too"', ['/work/one', '/work/two, too']],
  ['see file://one', []],
])('%s reads %j', (value, paths) => {
  const [, ...reads] = aws.effects(
    { service_name: 'ec2', operation_name: 'x', parameters: { tags: value } },
    dirs,
  );
  expect(reads).toEqual(paths.map((path) => ({ kind: 'read', path })));
});

test('the approval shows the command line', async () => {
  const input = {
    service_name: 'rds',
    operation_name: 'DescribeDBInstances',
    parameters: { DBInstanceIdentifier: "a'b" },
    profile_name: 'p',
  };
  expect((await aws.preview(input)).body).toBe(
    "aws rds describe-db-instances '--db-instance-identifier=a'\\''b' --profile=p",
  );
});
