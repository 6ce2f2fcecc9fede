import { expect, test } from 'vitest';
import { createToolContext } from './tool-context.ts';

/** What a worker gets when it asks for a secret during a call with these arguments. */
function askDuring(args, form, name) {
  const services = {
    settings: {},
    accounts: { secrets: { reveal: async (_account, { form, name }) => `${form} of ${name}` } },
    browsers: {
      send: (_id, _command, _params, { answer }) => answer({ kind: 'secret', form, name, origin: 'https://a.example' }),
    },
  };
  const call = {
    tool: { access: {}, policy: { intent: () => ({}) } },
    caller: {},
    args,
    steps: [],
    clock: {},
    controller: new AbortController(),
  };
  return createToolContext(call, undefined, undefined, {
    services,
    registry: {},
    resolver: { resolve: async () => ({ id: 'br_1' }) },
  }).send({}, {});
}

test('a worker gets a secret that the call names, wherever in its arguments', async () => {
  expect(await askDuring({ text: 'x{{secret: shop }}' }, 'secret', 'shop')).toBe('secret of shop');
  expect(await askDuring({ fields: [{ value: '{{totp:shop}}' }] }, 'totp', 'shop')).toBe('totp of shop');
});

test.each([
  [{}, 'secret', 'bank'],
  [{ text: '{{secret:shop}}' }, 'secret', 'bank'],
  [{ text: '{{totp:shop}}' }, 'secret', 'shop'],
])('during a call with %j, the worker does not get the %s of %s', async (args, form, name) => {
  await expect(askDuring(args, form, name)).rejects.toMatchObject({ code: 'permission_denied' });
});
