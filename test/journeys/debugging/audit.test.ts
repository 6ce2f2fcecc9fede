import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { refOf } from '../../harness/agent.ts';
import { fetchStored } from '../../harness/files.ts';
import { setUpRig } from '../acting/rig.ts';

const rig = setUpRig();

const page = (body) => `<html lang=en><title>Shop</title><main><h1>Shop</h1>${body}</main>`;
const audit = (args) => rig.agent.ok('browser_accessibility_audit', args);
const idOf = (target) => rig.value('', { function: '(element) => element.id', target });

test('passes an accessible page, which can neither see axe nor control it', async () => {
  await rig.open(
    page(`<p id=axe>Words</p><p id=module>More</p><button>Pay</button><script>
      Array.prototype.map = null; heard = []; onmessage = ({ data }) => heard.push(data)</script>`),
  );
  const before = rig.site.requests.length;
  expect(await audit()).toMatch(/^axe-core [\d.]+: no rule failed, \d\d passed\.$/);
  expect(rig.site.requests.slice(before).filter((request) => !request.includes('favicon'))).toEqual([]);
  expect(await rig.value('axe.localName + heard.length')).toBe('p0');
});

test('finds faults in frames and shadow roots under a strict CSP, with refs that work', async () => {
  const strict = (html) =>
    rig.site.page((_, response) => {
      const policy = "default-src 'none'; frame-src *; require-trusted-types-for 'script'; trusted-types 'none'";
      response.setHeader('content-security-policy', policy);
      return html;
    });
  const inner = strict('<html lang=en><title>Inner</title><input id=nested>');
  const other = strict(
    `<html lang=en><title>Other</title><h4 id=skips>Deep</h4><iframe title=Inner src="${inner}"></iframe>`,
  );
  const url = strict(
    page(`<button id=top></button>
      <div><template shadowrootmode=open><img id=open width=20 height=20></template></div>
      <div><template shadowrootmode=closed><a id=closed href="/"><img alt="" width=20 height=20></a>
        <iframe title=Sandboxed sandbox srcdoc="<select id=sandboxed><option>One</select>"></iframe></template></div>
      <iframe title=Other src="${other.replace('127.0.0.1', 'localhost')}"></iframe>`),
  );
  await rig.agent.ok('browser_navigate', { url });
  await rig.agent.ok('browser_wait_for', { text: 'Deep', time: 20 });
  const text = await audit();
  const planted = {
    'button-name': 'button#top',
    'image-alt': 'img#open',
    'link-name': 'a#closed',
    'select-name': 'select#sandboxed',
    label: 'input#nested',
    // Only the headings of both documents together show this one.
    'heading-order': 'h4#skips',
  };
  for (const [rule, tag] of Object.entries(planted)) expect(text).toMatch(new RegExp(`\\n${rule} \\(.*\\n  ${tag} `));
  expect(text).toContain('6 rules failed in 6 places');
  expect(text).not.toContain('Not audited');
  expect(await rig.agent.ok('browser_type', { target: refOf(text, 'input#nested'), text: 'found' })).toContain('Typed');
  expect(await rig.agent.ok('browser_snapshot')).toContain(`link [ref=${refOf(text, 'a#closed')}]`);
});

test('stays short on a page of many faults, and gives more by rule, by target or in a file', async () => {
  const faint = Array.from({ length: 200 }, (_, n) => `<p id=p${n} style="color:#aaa">Line ${n}</p>`).join('');
  await rig.open(
    page(`${faint}<form id=form><input id=bare type=password value="hunter2-planted"></form>
      <p style="background:linear-gradient(red, blue)">On a gradient</p>`),
  );
  const text = await audit();
  expect(text).toContain('#aaaaaa on #ffffff is 2.32:1, needs 4.5:1');
  expect(text).toContain('… 197 more');
  expect(text).toContain('It could not decide: color-contrast (1).');
  expect(encode(text).length).toBeLessThan(250);
  expect(await idOf(refOf(text, 'p#p1 '))).toBe('p1');

  const byRule = await audit({ rules: ['color-contrast'] });
  expect(byRule).toMatch(/p#p19 [\s\S]*To check by eye:[\s\S]*On a gradient/);
  expect(byRule).not.toContain('input#bare');
  expect(await audit({ rules: ['wcag2a'] })).toContain('1 rule failed in 1 place');
  expect(await audit({ rules: ['wcag2a-obsolete'] })).toContain('no rule failed');
  expect(await audit({ target: '#form' })).toContain('1 rule failed in 1 place');

  await audit({ filename: 'audit.json' });
  const saved = (await fetchStored(rig.agent, 'audit.json')).toString();
  expect(JSON.parse(saved).violations.map(({ elements }) => elements.length)).toEqual([1, 200]);
  expect(saved).not.toContain('hunter2');
  expect(await rig.agent.fails('browser_accessibility_audit', { rules: ['colour-contrast'] })).toContain(
    'Did you mean color-contrast?',
  );
});
