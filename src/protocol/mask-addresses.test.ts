import { expect, test } from 'vitest';
import { maskAddresses, maskAddressesIn } from './mask-addresses.ts';

const SITE = 'https://shop.example';

test.each([
  ['/in?user=ada&password=abc', '/in?user=ada&password=•••'],
  [
    '/in?user%5BnewPassword%5D=abc&api_key=1&X-Amz-Signature=2',
    '/in?user%5BnewPassword%5D=•••&api_key=•••&X-Amz-Signature=•••',
  ],
  ['/back?code=abc&lang=en', '/back?code=•••&lang=en'],
  ['/#access_token=abc&token_type=bearer', '/#access_token=•••&token_type=bearer'],
  ['/#/reset?token=abc', '/#/reset?token=•••'],
  ['/#/invite/Zx81kQp2Lm90VbTr', '/#/invite/•••'],
  ['/?t=eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln', '/?t=•••'],
  ['/?x=9f86d081884c7d659a2feaa0c55ad015', '/?x=•••'],
  ['/?n=4242424242424242', '/?n=•••'],
  ['/?Zx81kQp2Lm90VbTr==', '/?•••'],
  ['/reset-password/k7x2p9', '/reset-password/•••'],
  ['/s/3f2504e0-4f89-41d3-9a0c-0305e82c3301/view', '/s/•••/view'],
  ['/hooks/T01/qGhTwPzLmKdRvXbNcYsJfAeU', '/hooks/T01/•••'],
  ['/cart;jsessionid=abc', '/cart;jsessionid=•••'],
  ['/in?next=%2Fhome%3Ftoken%3Dabc', '/in?next=•••'],
  ['/in?q=%7B%22password%22%3A%22abc%22%7D', '/in?q=•••'],
])('%s is masked', (path, masked) => {
  expect(maskAddresses(`Go to ${SITE}${path}.`)).toBe(`Go to ${SITE}${masked}.`);
  expect(maskAddresses(SITE + masked)).toBe(SITE + masked);
});

test.each([
  '/search?q=blue+running+shoes&page=2&country_code=DE&keyword=passenger',
  '/blog/2024/how-to-brew-coffee-in-10-easy-steps#second-step',
  '/wiki/List_of_Nobel_laureates_in_Physics',
  '/docs/api/CanvasRenderingContext2D/getElementsByClassName',
  '/orders/1234567890?from=2024-01-01T00:00:00Z&next=/home',
  '/account/password/change',
])('%s stays as it is', (path) => {
  expect(maskAddresses(SITE + path)).toBe(SITE + path);
});

test('user names, addresses with no scheme, and addresses nested in data are masked', () => {
  const data = {
    list: ['postgres://app:abc@db', 'at shop.example?pin=1 and /in?pin=1'],
    url: 'shop/in?pass=a b',
    n: 1,
  };
  expect(maskAddressesIn(data)).toEqual({
    list: ['postgres://•••@db', 'at shop.example?pin=••• and /in?pin=•••'],
    url: 'shop/in?pass=•••',
    n: 1,
  });
});
