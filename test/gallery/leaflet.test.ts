import { expect, test } from 'vitest';
import { refOf } from '../harness/agent.ts';
import { setUpGallery } from './gallery.ts';

const { open, ok, model } = setUpGallery();

test('a click goes to a place on the map', async () => {
  await open('leaflet');
  await ok('click', { target: '#root', position: { x: 450, y: 250 } });
  expect((await model()).clicks).toEqual([{ lat: -50, lng: 150 }]);
});

test('the map is panned by the length of the drag, and does not glide on', async () => {
  await open('leaflet');
  const reply = await ok('drag', { startTarget: '#root', endPosition: { x: 450, y: 300 } });
  expect(reply).not.toContain('Nothing else changed');
  expect(await model()).toMatchObject({ center: { lat: 100, lng: -150 }, clicks: [] });
});

test('a marker is dragged to a place, and opens its popup on a click', async () => {
  const marker = refOf(await open('leaflet'), 'button "Depot"');
  await ok('drag', { startTarget: marker, endTarget: '#root', endPosition: { x: 400, y: 300 } });
  expect(await model()).toMatchObject({ marker: { lat: -100, lng: 100 }, center: { lat: 0, lng: 0 } });
  expect(await ok('click', { target: marker })).toContain('Open until six');
});

test('a double click zooms in', async () => {
  await open('leaflet');
  await ok('click', { target: '#root', position: { x: 300, y: 200 }, doubleClick: true });
  await expect.poll(async () => (await model()).zoom).toBe(1);
});
