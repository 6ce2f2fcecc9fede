import { execFile } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { fetchStored } from '../../harness/files.ts';
import { sharedWheel } from '../screens/wheel-rig.ts';

/** Large enough to be read in a thumbnail. "Landmark" shows that a picture was read at all. */
export const LEGIBLE = `<style>html { background: white } * { font: 40px sans-serif !important } body > *, form > * { width: 1000px }
  html::before { content: 'Landmark'; font: 40px sans-serif; position: fixed; left: 20px; bottom: 40px }</style>`;

export function textInPicture(png) {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, OMP_THREAD_LIMIT: '1' };
    const done = (error, text) => (error ? reject(error) : resolve(text));
    execFile('tesseract', ['stdin', 'stdout', '--psm', '11'], { env }, done).stdin.end(png);
  });
}

export function sharedSecretsRig() {
  const rig = sharedWheel({ tools: 'core,desktop,network,pdf,cdp,unified' });
  let files = 0;
  const imageOf = async (tool) => Buffer.from((await rig.agent.call(tool)).images[0].data, 'base64');

  return Object.assign(rig, {
    imageOf,

    async store(name, password, more = {}) {
      const reply = await rig.owner.api('PUT', `/api/secrets/${name}`, {
        origins: [rig.site.origin],
        password,
        ...more,
      });
      expect(reply.status, reply.text).toBe(200);
      return `{{secret:${name}}}`;
    },

    open: (html) => rig.agent.ok('browser_navigate', { url: rig.site.page(html) }),
    /** The same server under another name, which is another site. */
    elsewhere: (html) => rig.site.page(html).replace('127.0.0.1', 'localhost'),
    sleep: () => rig.agent.ok('browser_control', { action: 'stop' }),

    async saved(tool, extension, args = {}) {
      const filename = `saved-${++files}.${extension}`;
      await rig.agent.ok(tool, { ...args, filename });
      return fetchStored(rig.agent, filename);
    },

    async pdfText() {
      const name = `saved-${++files}.pdf`;
      await rig.agent.ok('browser_pdf_save', { filename: name });
      const text = await rig.agent.ok('browser_files', { action: 'read', name });
      expect(text).toContain('Landmark');
      return text;
    },

    async press(key, target) {
      await rig.agent.ok('browser_click', { target });
      return rig.agent.ok('browser_press_key', { key });
    },

    /** The replay's picture of the newest call. */
    async replayPicture() {
      const { id } = (await rig.hub.journal({ kind: 'call', browser_id: rig.browserId })).at(-1);
      const { thumbnails } = rig.hub.services.screens;
      const newest = async () => (await thumbnails.list(rig.browserId, { limit: 1 })).items[0]?.entry_id;
      await expect.poll(newest).toBeGreaterThanOrEqual(id);
      return thumbnails.ofEntry(rig.browserId, id);
    },

    /** What can be read in a screenshot of the page, one of the screen, the replay and a PDF. */
    async textInPictures() {
      const pictures = [
        await imageOf('browser_take_screenshot'),
        await imageOf('desktop_screenshot'),
        await rig.replayPicture(),
      ];
      const texts = await Promise.all(pictures.map(textInPicture));
      for (const text of texts) expect(text).toContain('Landmark');
      return [...texts, await rig.pdfText()].join('\n');
    },

    /** All that the tools which read a page say of it. */
    async textInReplies() {
      const calls = [
        ['browser_snapshot'],
        ['browser_read'],
        ['browser_console_messages', { all: true }],
        ['browser_network_requests', { all: true, static: true }],
        ['browser_tabs', { action: 'list' }],
        ['navigate_page', { action: 'get_source' }],
      ];
      const replies = [];
      for (const [name, args] of calls) replies.push(await rig.agent.ok(name, args));
      return [...replies, await rig.saved('browser_har_export', 'har')].join('\n');
    },

    /** The files of the data folder that have the text, in UTF-8 or UTF-16. */
    filesWith(text) {
      const paths = readdirSync(rig.hub.dataDir, { recursive: true });
      expect(paths.join()).toContain('Default/Preferences');
      return paths.filter((path) => {
        const whole = join(rig.hub.dataDir, path);
        if (!lstatSync(whole, { throwIfNoEntry: false })?.isFile()) return false;
        const bytes = readFileSync(whole);
        return bytes.includes(text) || bytes.includes(text, 0, 'utf16le');
      });
    },
  });
}
