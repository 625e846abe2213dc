import { expect, test } from 'vitest';
import { isReadOnlyAwsCall } from '../../lib/policy/aws.ts';
import { lines } from '../support/policy.ts';

test('only calls that neither change, reveal a secret nor write a file are read-only', () => {
  const reading = lines`
    s3 ls s3://bucket
    ec2 describe-instances --output json
    s3api head-object --key a
    s3api get-object-tagging
    dynamodb batch_get_item
    dynamodb query
    sts get-caller-identity
    secretsmanager list-secrets
    iam get-account-password-policy
    ssm get-parameter --name a
  `;
  const others = lines`
    s3 cp a b
    ec2 terminate-instances
    sts assume-role
    s3api get-object --bucket b --key k out
    secretsmanager get-secret-value
    secretsmanager BatchGetSecretValue
    ssm get-parameter --with-decryption
    ssm get-parameters-by-path --with-d
    ssm get-parameter --cli-input-json {}
    sts get-session-token
    sso get-role-credentials
    ecr get-login-password
    ec2 get-password-data
    ec2 describe-instances --endpoint-url=https://example.com
    ec2 describe-instances --filters file://a
    configure get aws_secret_access_key
  `;
  const isReadOnly = (line: string) => {
    const [service, operation, ...args] = line.split(' ');
    return isReadOnlyAwsCall(service, operation, args);
  };
  expect([...reading, ...others].filter(isReadOnly)).toEqual(reading);
});
