import { ALL_FORMATS, BufferSource, EncodedPacketSink, Input } from 'mediabunny';
import { afterAll, beforeAll } from 'vitest';
import { launchChromium } from '../dashboard/person.ts';

/** Runs in a page. What a video element shows: its colour, and how high the pure red in it is. */
export function lookAt(video) {
  const { videoWidth: width, videoHeight: height } = video;
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  context.drawImage(video, 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  const at = (Math.round(height * 0.9) * width + Math.round(width / 2)) * 4;
  const bits = [...data.slice(at, at + 3)].map((value) => Number(value > 127)).join('');
  const names = { 100: 'red', '010': 'green', '001': 'blue', 110: 'yellow', '011': 'cyan', 101: 'magenta' };
  const red = { left: width, right: 0, top: height, bottom: 0 };
  for (let pixel = 0; pixel < width * height; pixel++) {
    if (data[pixel * 4] < 200 || data[pixel * 4 + 1] > 70 || data[pixel * 4 + 2] > 70) continue;
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    Object.assign(red, { left: Math.min(red.left, x), right: Math.max(red.right, x) });
    Object.assign(red, { top: Math.min(red.top, y), bottom: y });
  }
  const colour = names[bits] ?? (bits === '111' ? 'white' : 'dark');
  return { colour, red, redHeight: Math.max(0, red.bottom - red.top) };
}

export const painted = (colour, body = '') => `<style>html { background: ${colour} }</style>${body}`;

/** Each colour that follows another. A new document is white until its style is read. */
export const coloursOf = ({ frames }) =>
  frames
    .map(({ colour }) => colour)
    .filter((colour) => colour !== 'white')
    .filter((colour, index, all) => colour !== all[index - 1]);

/** A Chromium for the tests of one file, which plays a video's bytes and looks at every frame. */
export function sharedPlayer() {
  let page;
  const player = {
    async play(bytes, { lastOnly = false } = {}) {
      // Another's reader lists the frames, and the browser decodes them.
      const track = await new Input({ formats: ALL_FORMATS, source: new BufferSource(bytes) }).getPrimaryVideoTrack();
      const times = [];
      for await (const { timestamp } of new EncodedPacketSink(track).packets()) times.push(timestamp);
      return page.evaluate(
        async ([base64, seconds]) => {
          const video = document.createElement('video');
          const next = (event) =>
            new Promise((resolve, reject) => {
              video.addEventListener(event, resolve, { once: true });
              video.onerror = () => reject(new Error(video.error.message));
            });
          video.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(base64), (each) => each.charCodeAt(0))]));
          await next('loadeddata');
          const { duration, videoWidth: width, videoHeight: height } = video;
          function shows(time) {
            const frame = new VideoFrame(video);
            const { timestamp } = frame;
            frame.close();
            return Math.abs(timestamp / 1e6 - time) < 0.0011;
          }
          const frames = [];
          for (const time of seconds) {
            video.currentTime = time + 0.0005;
            await next('seeked');
            // `seeked` may come before the frame does. In an MP4 the right one may never come.
            for (let tries = 0; tries < 200 && !shows(time); tries++) await new Promise((go) => setTimeout(go, 10));
            frames.push({ time, ...window.lookAt(video) });
          }
          video.removeAttribute('src');
          video.load();
          return { duration, width, height, frames };
        },
        [Buffer.from(bytes).toString('base64'), lastOnly ? times.slice(-1) : times],
      );
    },
  };
  beforeAll(async () => {
    player.chrome = await launchChromium();
    page = await player.chrome.newPage();
    await page.evaluate(`window.lookAt = ${lookAt}; 0`);
  });
  afterAll(() => player.chrome?.close());
  return player;
}

export const videosOf = async (who, browserId) =>
  (await who.api('GET', `/api/browsers/${browserId}/videos`)).json.items;

export async function bytesOf(hub, browserId, { id }) {
  const address = `${hub.url}/api/browsers/${browserId}/videos/${id}/content`;
  const response = await fetch(address, { headers: { authorization: `Bearer ${hub.token}` } });
  return Buffer.from(await response.arrayBuffer());
}
