import { expect, test } from 'vitest';
import { maskArguments, maskText } from './mask-secrets.ts';

test.each([
  ['app --password=hunter2 -v', 'app --password=*** -v'],
  ['app --db-pass hunter2 --port 80', 'app --db-pass *** --port 80'],
  ['app --token -hunter2', 'app --token ***'],
  ['app --no-password --verbose', 'app --no-password --verbose'],
  ['env API_KEY=hunter2 app', 'env API_KEY=*** app'],
  ['java -Dspring.datasource.password=hunter2', 'java -Dspring.datasource.password=***'],
  ['app postgres://bob:hunter2@db/shop', 'app postgres://bob:***@db/shop'],
  ['app redis://:hun@ter2@db', 'app redis://:***@db'],
  ['curl https://x.test/?a=1&access_token=hunter2&b=2', 'curl https://x.test/?a=1&access_token=***&b=2'],
  ['/usr/bin/mysql -uroot -phunter2 shop', '/usr/bin/mysql -uroot -p*** shop'],
  ['redis-cli -a hunter2 ping', 'redis-cli -a *** ping'],
  ['curl -u bob:hunter2 x.test', 'curl -u bob:*** x.test'],
  ['sshpass -p hunter2 ssh x', 'sshpass -p *** ssh x'],
  ['app --config={"secret":"hun ter2"}', 'app --config={"secret":***}'],
  ['nginx -p /srv --passive --author bob', 'nginx -p /srv --passive --author bob'],
  ['app --password-file /etc/pw', 'app --password-file /etc/pw'],
  ['secrets:list --reveal', 'secrets:list --reveal'],
  ['user:change-password bob', 'user:change-password bob'],
])('masks exactly the secrets in %s', (line, expected) => {
  // A process that rewrites its title has one argument with spaces in it.
  expect(maskText(line)).toBe(expected);
  expect(maskArguments(line.split(/ (?!ter2)/)).join(' ')).toBe(expected);
});

test('a value with spaces is masked whole', () => {
  expect(maskArguments(['app', '--password', 'two words', '--secret=three more words'])).toEqual([
    'app',
    '--password',
    '***',
    '--secret=***',
  ]);
  expect(maskText('app --password "two words" -v')).toBe('app --password *** -v');
});

test('a quoted command is masked inside, and an apostrophe opens no quote', () => {
  expect(maskText('sh -c "app --token abc" -v')).toBe('sh -c "app --token ***" -v');
  expect(maskText("can't use --token abc, it's old")).toBe("can't use --token *** it's old");
});

test('secrets are masked in headers and log lines', () => {
  expect(maskArguments(['-H', 'Authorization: Bearer abc.def'])).toEqual(['-H', 'Authorization: ***']);
  expect(maskText('connect failed, password: hunter2 (retrying)')).toBe('connect failed, password: *** (retrying)');
});
