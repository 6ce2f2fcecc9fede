import { afterAll, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { startHub } from '../../harness/hub.ts';
import { startSite } from '../../harness/site.ts';

const site = await startSite({
  '/frame': '<button>Inside</button><p>Framed words',
  '/shop/cart': `<h1>Your cart</h1><button hidden>Ghost</button><p style="opacity: 0">Faded words</p>
    <ul aria-label="Fruit"><li>Apple <button>Remove</button><li>Pear <button>Remove</button><li hidden>Plum</ul><p>Quince
    <p><label>Name <input value="Ada"></label> <label>Size <select><option value="s">Small<option value="l" selected>Large</select></label>
    <label><input type="checkbox" checked> Gift</label> <label>Password <input type="password" value="hunter2hunter2"></label>
    <p><button></button><button></button><span onclick="void 0" style="cursor: pointer">Coupon</span>
    <iframe title="Help" src="/frame"></iframe>
    <div id="host"></div><script>host.attachShadow({ mode: 'closed' }).innerHTML = '<button>Sealed</button>'</script>`,
});
const hub = await startHub({ sites: [site], settings: { limits: { target_wait: 0.2 } } });
const agent = await hub.connect({ tools: 'core,testing' });
afterAll(() => Promise.all([hub.close(), site.close()]));

const openCart = () => agent.ok('browser_navigate', { url: site.url('/shop/cart?from=mail#top') });
const page = await openCart();

test.each([
  ['element_visible', { role: 'heading', accessibleName: 'your CART' }],
  ['element_visible', { role: 'button', accessibleName: 'Inside' }],
  ['element_visible', { role: 'button', accessibleName: 'Sealed' }],
  ['element_visible', { role: 'clickable', accessibleName: 'Coupon' }],
  ['text_visible', { text: 'framed words' }],
  ['list_visible', { element: 'The fruit', target: 'ul', items: ['Pear', 'Apple'] }],
  ['value', { type: 'textbox', element: 'Name', target: refOf(page, 'textbox "Name"'), value: 'Ada' }],
  ['value', { target: 'select', value: 'Large' }],
  ['value', { target: 'select', value: 'l' }],
  ['value', { target: '[type=checkbox]', value: 'true' }],
  ['url', { url: '/shop/*' }],
  ['url', { url: site.url('/shop/cart?from=mail') }],
  ['count', { role: 'listitem', count: 2 }],
  ['count', { selector: 'li', text: 'plum', count: 0 }],
  ['count', { role: 'button', target: 'iframe', count: 1 }],
  ['console', {}],
])('%s passes for %j', async (check, args) => {
  expect(await agent.call(`browser_verify_${check}`, args)).toMatchObject({ isError: false });
});

test.each([
  ['element_visible', { role: 'button', accessibleName: 'Ghost' }, 'no button "Ghost" is visible'],
  ['element_visible', { role: 'link', accessibleName: 'Remove' }, /no link "Remove" is visible[\s\S]*button "Remove"/],
  ['text_visible', { text: 'Faded words' }, '"Faded words" is not visible'],
  ['list_visible', { target: 'ul', items: ['Apple', 'Plum', 'Quince'] }, 'does not show "Plum", "Quince"'],
  ['value', { target: 'select', value: 'Small' }, 'has the value "Large", not "Small"'],
  ['value', { target: '[type=checkbox]', value: 'false' }, 'has the value "true", not "false"'],
  ['value', { target: '[type=checkbox]', value: 'yes' }, 'Give "true" or "false"'],
  ['value', { target: '[type=password]', value: 'hunter2hunter2' }, 'holds a secret'],
  ['url', { url: '/shop' }, /address is not "\/shop"[\s\S]*\/shop\/cart/],
  ['count', { role: 'listitem', count: 3 }, /shows 2 .*, not 3/],
  ['count', { role: 'listitm', count: 0 }, 'Did you mean listitem?'],
  ['count', { selector: 'li[', count: 0 }, 'invalid_argument'],
  ['count', { count: 0 }, 'Give either'],
])('%s fails for %j', async (check, args, told) => {
  expect(await agent.fails(`browser_verify_${check}`, args)).toMatch(told);
});

test('a generated locator uses role, row or frame, and works as a target', async () => {
  const locatorOf = async (target) => (await agent.ok('browser_generate_locator', { target })).split('\n')[1];
  expect(await locatorOf('[type=checkbox]')).toBe("getByRole('checkbox', { name: 'Gift' })");
  expect(await locatorOf('text=Inside')).toBe(
    `frameLocator('iframe[title="Help"]').getByRole('button', { name: 'Inside' })`,
  );
  const inRow = await locatorOf('li:nth-child(2) button');
  expect(inRow).toBe("getByRole('listitem').filter({ hasText: 'Pear' }).getByRole('button', { name: 'Remove' })");
  expect(await locatorOf(inRow)).toBe(inRow);
  expect(await agent.fails('browser_generate_locator', { target: refOf(page, 'button "Sealed"') })).toContain(
    'closed shadow root',
  );
});

test('the console check reports what was logged or thrown on this page, unless it is ignored', async () => {
  const noisy = "<script>console.warn('Old API'); console.error('Ad blocked'); null.x</script>";
  await agent.ok('browser_navigate', { url: site.page(noisy) });
  expect(await agent.fails('browser_verify_console')).toMatch(/2 problems[\s\S]*Ad blocked[\s\S]*TypeError/);
  const ignore = ['Ad blocked', 'TypeError'];
  await agent.ok('browser_verify_console', { ignore });
  expect(await agent.fails('browser_verify_console', { ignore, level: 'warning' })).toContain('Old API');
  await openCart();
  await agent.ok('browser_verify_console', { level: 'warning' });
});

test('checks run again in a routine, with its parameters, and one that fails stops it', async () => {
  await agent.ok('browser_navigate', { url: 'about:blank' });
  await agent.ok('browser_navigate', { url: site.url('/shop/cart') });
  await agent.ok('browser_verify_element_visible', { role: 'heading', accessibleName: 'cart' });
  await agent.ok('browser_verify_text_visible', { text: 'Quince' });
  await agent.ok('browser_verify_list_visible', { target: 'ul', items: ['Apple'] });
  await agent.ok('browser_verify_value', { target: 'select', value: 'Large' });
  await agent.ok('browser_verify_url', { url: '/shop/cart' });
  await agent.ok('browser_verify_console', { ignore: ['Ad blocked'] });
  await agent.ok('browser_verify_count', { role: 'listitem', target: 'ul', text: 'Pear', count: 1 });
  await agent.ok('browser_routine', { action: 'save', name: 'cart', params: { fruit: 'Pear' } });

  const withoutTesting = await hub.connect({ token: await hub.tokenFor('owner', { toolsets: ['core'] }) });
  await withoutTesting.ok('browser_routine', { action: 'run', name: 'cart', params: { fruit: 'Apple' } });
  const failure = await agent.fails('browser_routine', { action: 'run', name: 'cart', params: { fruit: 'Plum' } });
  expect(failure).toMatch(/step 8[\s\S]*Check failed: .*"Plum"/i);
});
