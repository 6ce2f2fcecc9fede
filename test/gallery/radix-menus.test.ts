import { expect, test } from 'vitest';
import { refOf } from '../harness/agent.ts';
import { setUpGallery } from './gallery.ts';

const { open, ok, model } = setUpGallery();

test('a menu that opens on the press can be used, and so can its submenu', async () => {
  const menu = await ok('click', { target: refOf(await open('radix-menus'), 'button "File"') });
  const submenu = await ok('hover', { target: refOf(menu, 'menuitem "Export"') });
  await ok('click', { target: refOf(submenu, 'menuitem "As CSV"') });
  expect(await model()).toEqual({ chosen: ['As CSV'], wrap: false });
});

test('a checkbox item is toggled once', async () => {
  const menu = await ok('click', { target: refOf(await open('radix-menus'), 'button "File"') });
  await ok('click', { target: refOf(menu, 'menuitemcheckbox "Wrap lines"') });
  expect(await model()).toEqual({ chosen: [], wrap: true });
});

test('a context menu opens under the mouse without choosing its first item', async () => {
  await open('radix-menus');
  const menu = await ok('click', { target: 'text=Quarterly report', button: 'right' });
  await ok('click', { target: refOf(menu, 'menuitem "Duplicate"') });
  expect((await model()).chosen).toEqual(['Duplicate']);
});
