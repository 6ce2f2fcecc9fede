import type { ElementHandle } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { quote } from '../../base/untrusted.ts';
import * as commands from '../../protocol/commands/actions.ts';
import type { Upload } from '../../protocol/commands/files.ts';
import { uploadPath } from '../files/staging.ts';
import type { Feature } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';
import { type Acting, onAction } from './acting.ts';
import { aimAt } from './aiming.ts';
import { dropOn } from './dropping.ts';
import { clearAndRecheck, findTarget, notInteractable } from './targets.ts';

const namesOf = (files: Upload[]) => files.map(({ name }) => quote(name)).join(', ');
const pathsOf = ({ session }: Acting, files: Upload[]) => files.map((file) => uploadPath(session.host.spec, file));

function refuseSeveral(files: Upload[]): WheelhouseError {
  return new WheelhouseError('invalid_argument', `That field takes one file, not ${files.length}.`, {
    next: 'Give one path.',
  });
}

async function answerChooser(acting: Acting, files: Upload[]): Promise<void> {
  const { tab } = acting;
  const chooser = tab.fileChooser;
  if (!chooser) {
    throw new WheelhouseError('failed_precondition', 'No file chooser is open.', {
      next: 'Click the button that opens one first, or name the file input as `target`.',
    });
  }
  if (files.length > 1 && !chooser.isMultiple()) throw refuseSeveral(files);
  const input: ElementHandle = chooser.element();
  const frame = (await acting.ask(input.ownerFrame())) ?? undefined;
  const frameUrl = frame?.parentFrame() ? frame.url() : '';
  await acting.clear({
    action: 'browser_file_upload',
    sentence: files.length > 0 ? `Upload ${namesOf(files)}` : 'Cancel the file chooser',
    ...(/^https?:/.test(frameUrl) && { url: frameUrl, pageUrl: urlOf(tab).slice(0, 4000) }),
  });
  tab.fileChooser = undefined;
  acting.done = files.length > 0 ? `Gave the page ${namesOf(files)}.` : 'Cancelled the file chooser.';
  await acting.input(
    () => (files.length > 0 ? chooser.setFiles(pathsOf(acting, files)) : input.dispatchEvent('cancel')),
    frame,
  );
}

export const uploads: Feature = (session) => [
  onAction(session, commands.upload, {}, async (acting, { files, target: query }) => {
    if (query === undefined) return answerChooser(acting, files);
    const target = await findTarget(acting, query);
    const takes = await acting.ask(target.call('filesTaken'));
    if (takes === 'none') {
      throw notInteractable(`${target.label} is no enabled file input.`, 'Click it, then call this without `target`.');
    }
    if (takes === 'one' && files.length > 1) throw refuseSeveral(files);
    await clearAndRecheck(acting, { action: 'browser_file_upload', verb: `Upload ${namesOf(files)} to` }, target);
    acting.done = files.length > 0 ? `Gave ${target.label} ${namesOf(files)}.` : `Emptied ${target.label}.`;
    await acting.input(() => target.locator.setInputFiles(pathsOf(acting, files)), target.frame);
  }),

  onAction(session, commands.drop, {}, async (acting, { target: query, files, data }) => {
    const target = await findTarget(acting, query);
    const { box, point } = await aimAt(acting, target, { needsEnabled: false });
    const what = [namesOf(files), ...Object.keys(data).map((type) => quote(type))].filter(Boolean).join(', ');
    const content = Object.values(data).join('\n');
    await clearAndRecheck(acting, { action: 'browser_drop', verb: `Drop ${what} on`, content }, target, box);
    acting.done = `Dropped ${what} on ${target.label}.`;
    await dropOn(acting, target, point, { files: pathsOf(acting, files), data });
  }),
];
