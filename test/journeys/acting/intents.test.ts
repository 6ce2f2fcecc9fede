import { beforeEach, describe, expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { setUpRig } from './rig.ts';

const rig = setUpRig({
  limits: { decision_wait: 0 },
  policy: [
    { tool: 'browser_click', target: 'Pay', decision: 'deny' },
    { tool: 'browser_type', target: 'IBAN', decision: 'deny' },
    { tool: 'browser_type', target: 'Off limits', decision: 'deny' },
    { tool: 'browser_click', target: 'Send', decision: 'ask' },
    { tool: 'browser_snapshot', host: 'localhost', decision: 'deny' },
    { tool: 'browser_evaluate', decision: 'allow' },
  ],
});
const { open, value } = rig;

const SHOP = `<form onsubmit="paid = true; return false"><p id=wrap><input id=amount aria-label=Amount></p><p id=bank><input id=iban aria-label=IBAN></p>
  <div id=card style="position:fixed;left:100px;top:100px;width:100px;height:60px"><button id=pay aria-label=Pay style="width:100%;height:100%"><b id=word>Pay</b></button></div></form>
  <label id=label for=pay style="position:fixed;top:300px">Go on</label><script>var paid = false</script>`;
const by = (id) => ({ selector: { id } });

describe('a rule applies to an action by any tool or input', () => {
  let page;
  beforeEach(async () => {
    page ??= await open(SHOP);
  });

  test.each(
    [
      ['by ref', () => ['browser_click', { target: refOf(page, 'button "Pay"') }]],
      ['by a selector of its text', () => ['browser_click', { target: '#word' }]],
      ['by the box around it', () => ['browser_click', { target: '#card' }]],
      ['by its label', () => ['browser_click', { target: '#label' }]],
      ['by coordinates', () => ['browser_mouse_click_xy', { x: 150, y: 130 }]],
      ['by a drag within it', () => ['browser_mouse_drag_xy', { startX: 120, startY: 130, endX: 170, endY: 130 }]],
      ['by a drag onto itself', () => ['browser_drag', { startTarget: '#pay', endTarget: '#word' }]],
      ['by the mouse button', () => ['browser_mouse_down', {}], ['browser_mouse_move_xy', { x: 150, y: 130 }]],
      ['by a unified tool', () => ['interact_element', { action: 'click', ...by('pay') }]],
      ['by an older name', () => ['click_element', by('pay')]],
      ['in a batch', () => ['browser_batch', { steps: [{ tool: 'browser_click', arguments: { target: '#pay' } }] }]],
      ['by Enter on it', () => ['interact_element', { action: 'press_key', value: 'Return', ...by('pay') }]],
      ['by Space on it', () => ['browser_press_key', { key: ' ' }], ['browser_evaluate', { function: 'pay.focus()' }]],
      [
        'by Enter in its form',
        () => ['browser_press_key', { key: 'Shift+NumpadEnter' }],
        ['browser_click', { target: '#amount' }],
      ],
      ['by submitting', () => ['browser_type', { target: '#amount', text: '5', submit: true }]],
      ['by submitting in the box around a field', () => ['browser_type', { target: '#wrap', text: '5', submit: true }]],
      [
        'by Enter in the box around a field',
        () => ['interact_element', { action: 'press_key', value: 'Enter', ...by('wrap') }],
      ],
      ['as text for the box around a field', () => ['browser_type', { target: '#bank', text: 'DE' }]],
      ['by a line break', () => ['browser_type', { target: '#amount', text: '5\n', slowly: true }]],
      ['as a list to choose from', () => ['browser_select_option', { target: '#pay', values: ['x'] }]],
      [
        'as one field of a form',
        () => [
          'browser_fill_form',
          {
            fields: [
              { target: '#amount', value: '5' },
              { target: '#iban', value: 'DE' },
            ],
          },
        ],
      ],
      ['as a key in a field', () => ['browser_press_key', { key: 'D' }], ['browser_click', { target: '#iban' }]],
    ].map(([how, attempt, preparation]) => ({ how, attempt, preparation })),
  )('refuses it $how', async ({ attempt, preparation }) => {
    if (preparation) await rig.agent.ok(...preparation);
    expect(await rig.agent.fails(...attempt())).toContain('permission_denied');
    expect(await value('[paid, amount.value, iban.value]')).toEqual([false, '', '']);
  });
});

test('keys follow the focus only to a text field that policy allows', async () => {
  await open(`<input id=a aria-label=Area maxlength=2 oninput="if (value.length === 2) b.focus()">
    <input id=b aria-label="Off limits"><input id=c aria-label=Note onkeyup="go.focus()"><button id=go onclick="remove()">Send</button>`);
  expect(await rig.agent.fails('browser_type', { target: '#a', text: '12345' })).toContain('permission_denied');
  expect(await rig.agent.fails('browser_type', { target: '#c', text: 'a b' })).toContain(
    'got 1 of 3 characters, and then the focus went to button "Send"',
  );
  expect(await value('[b.value, go.isConnected]')).toEqual(['', true]);
});

test('a link to a site that may not be read does not show it', async () => {
  await open(`<a href="${rig.elsewhere('<h1>Private</h1>')}">Out</a>`);
  const reply = await rig.agent.ok('browser_click', { target: 'a' });
  expect(reply).toContain('Not shown');
  expect(reply).not.toContain('Private');
  expect(await rig.agent.fails('browser_click', { target: 'text=Privates' })).not.toContain('heading');
});

test('a batch that waits for approval says which step, marks the button on the screen, and resumes once', async () => {
  await open(`<form onsubmit="out.append('Sent ' + to.value); return false"><input id=to><input id=note>
    <button style="position:fixed;left:300px;top:200px;width:80px;height:40px">Send</button></form><p id=out></p>`);
  const steps = [
    { tool: 'browser_type', arguments: { target: '#to', text: 'Ada' } },
    { tool: 'browser_type', arguments: { target: '#note', text: 'Hi', submit: true } },
  ];
  const held = await rig.agent.fails('browser_batch', { steps });
  expect(held).toMatch(
    /approval_pending: Step 2 of 2 \(browser_type\) is held[\s\S]*1\. Typed into[\s\S]*steps from 2 on/,
  );
  expect(await value('[to.value, note.value]')).toEqual(['Ada', '']);

  const { api } = await rig.hub.signIn();
  const [request] = (await api('GET', '/api/requests')).json.items;
  const toolbar = await value('outerHeight - innerHeight + screenY');
  expect(request.intent.target).toMatchObject({
    name: 'Send',
    box: { x: 300, y: 200 + toolbar, width: 80, height: 40 },
  });
  await api('POST', `/api/requests/${request.id}/decision`, { decision: 'approve' });
  await rig.agent.ok('browser_batch', { steps: steps.slice(1) });
  expect(await value('out.textContent')).toBe('Sent Ada');
});

test('a stored secret is typed only in a frame of its own origin, and is in no reply or journal row', async () => {
  const { api } = await rig.hub.signIn();
  const password = 'tr0ub4dor&horse';
  await api('PUT', '/api/secrets/shop', {
    origins: [rig.site.origin],
    fields: 'any',
    password,
    totp_seed: 'JBSWY3DPEHPK3PXP',
  });
  await open(
    `<form oninput="fetch('/typed?' + [plain.value === 'x${password}', code.value.length])"><input id=plain><input id=code></form><iframe src="${rig.elsewhere('<input id=foreign>')}"></iframe>`,
  );
  const fields = [
    { target: '#plain', value: 'x{{secret:shop}}' },
    { target: '#code', value: '{{totp:shop}}' },
  ];
  const reply = await rig.agent.ok('browser_fill_form', { fields });
  await expect.poll(() => rig.site.requests).toContain('GET /typed?true,6');
  expect(await rig.agent.fails('browser_type', { target: '#foreign', text: '{{secret:shop}}' })).toContain(
    'permission_denied',
  );
  expect(reply + (await rig.agent.ok('browser_snapshot')) + JSON.stringify(await rig.hub.journal())).not.toContain(
    'tr0ub4dor',
  );
});
