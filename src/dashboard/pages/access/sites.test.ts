import { expect, test } from 'vitest';
import { sitesIn } from './sites.ts';

test('addresses may be separated by lines, commas, semicolons or spaces', () => {
  expect(sitesIn(' a.example, https://intranet/login\r\n\nlocalhost:3000; bücher.example [::1]:80 wiki:8080')).toEqual([
    'a.example',
    'https://intranet/login',
    'localhost:3000',
    'bücher.example',
    '[::1]:80',
    'wiki:8080',
  ]);
});

test.each(['My bank', 'bank', 'My bank.com', 'bank.com and shop.com', 'St. Mary', 'Bank: bank.com', 'https://'])(
  '%j is refused, with its line number',
  (line) => expect(() => sitesIn(`shop.example\n${line}`)).toThrow(`"${line}" is not the address of a site.`),
);
