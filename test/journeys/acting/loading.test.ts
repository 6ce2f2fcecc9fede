import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { setUpWorkerRig } from './rig.ts';

const rig = setUpWorkerRig();
const { open, value } = rig;
const ok = (name, args) => rig.agent.ok(`browser_${name}`, args);

const SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="60"><rect width="60" height="60"/></svg>';

/** A picture that is answered once `ready()` resolves. */
const picture = (ready = () => sleep(600)) =>
  rig.site.page(async (_request, response) => {
    await ready();
    response.writeHead(200, { 'content-type': 'image/svg+xml' }).end(SQUARE);
  });

test('actions and searches do not wait for a picture that has its size', async () => {
  const never = picture(() => new Promise(() => {}));
  const reply = await open(
    `<img src="${never}" width=60 height=60 alt=Logo><button onclick="this.remove()">Go</button>`,
  );
  expect(reply).toContain('img "Logo"');
  expect(reply).not.toContain('pending');
  expect(await ok('click', { target: 'button' })).not.toContain('pending');
});

test('a picture with no size is waited for, and the others are not', async () => {
  const never = picture(() => new Promise(() => {}));
  const reply = await open(
    `<img src="${never}" width=60 height=60><a href=/next><img src="${picture()}" alt=Next></a>`,
  );
  expect(reply).toContain('link "Next"');
  expect(reply).not.toContain('pending');
});

test('a script that follows finds the picture loaded', async () => {
  await open(`<img src="${picture()}" width=30 height=30>`);
  expect(await value('[document.readyState, document.images[0].naturalWidth].join()')).toBe('complete,60');
});

const SAY = `document.body.append('Arrived')`;
const sized = (more = '') => `<img src="${picture()}" width=60 height=60 ${more}>`;

test.each(
  Object.entries({
    'listens for its load': () => `${sized()}<script>addEventListener('load', () => ${SAY})</script>`,
    'has onload on its body': () => `<body onload="${SAY}">${sized()}`,
    'listens for pageshow': () => `${sized()}<script>onpageshow = () => ${SAY}</script>`,
    'follows its readyState': () =>
      `${sized()}<script>document.onreadystatechange = () => document.readyState === 'complete' && ${SAY}</script>`,
    "listens for the picture's load": () => sized(`onload="${SAY}"`),
    'listens from a script that comes late': () => {
      const late = rig.site.page(async (_request, response) => {
        await sleep(200);
        response.writeHead(200, { 'content-type': 'text/javascript' }).end(`onload = () => ${SAY}`);
      });
      return `${sized()}<script async src="${late}"></script>`;
    },
    'has a frame that waits for a picture': () =>
      `<iframe src="${rig.site.page(`<body onload="${SAY}">${sized()}`)}"></iframe>`,
    'has a link that only a picture gives a size': () => `<a href=/next><img src="${picture()}" alt=Arrived></a>`,
    'has such a link in a shadow root': () =>
      `<p><template shadowrootmode=open><a href=/next><img src="${picture()}" alt=Arrived></a></template></p>`,
  }),
)('the load is waited for on a page that %s', async (_, html) => {
  expect(await open(html())).toContain('Arrived');
});
