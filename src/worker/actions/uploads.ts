import type { ElementHandle } from 'playwright-core';
import { WheelhouseError } from '../../base/errors.ts';
import { quote } from '../../base/untrusted.ts';
import * as commands from '../../protocol/commands/actions.ts';
import type { Upload } from '../../protocol/commands/files.ts';
import { capacityOf, fillChooser, pathsFor, refuseSeveral } from '../files/file-inputs.ts';
import { uploadPath } from '../files/staging.ts';
import type { Feature } from '../session/feature.ts';
import { urlOf } from '../session/tab.ts';
import type { ActionContext } from './action-context.ts';
import { aimAt } from './click-point.ts';
import { dropOn } from './drop.ts';
import { onAction } from './perform.ts';
import { authorizeAndRecheck, findTarget, notInteractable } from './targets.ts';

const fileNames = (files: Upload[]) => files.map(({ name }) => name);
const namesOf = (files: Upload[]) => files.map(({ name }) => quote(name)).join(', ');
const pathsOf = ({ session }: ActionContext, files: Upload[]) =>
  files.map((file) => uploadPath(session.host.spec, file));

async function answerChooser(context: ActionContext, files: Upload[]): Promise<void> {
  const { tab } = context;
  const chooser = tab.fileChooser;
  if (!chooser) {
    throw new WheelhouseError('failed_precondition', 'No file chooser is open.', {
      next: 'Click the button that opens one first, or name the file input as `target`.',
    });
  }
  refuseSeveral(await context.ask(capacityOf(chooser)), files);
  const input: ElementHandle = chooser.element();
  const frame = (await context.ask(input.ownerFrame())) ?? undefined;
  const frameUrl = frame?.parentFrame() ? frame.url() : '';
  await context.authorize({
    action: 'browser_file_upload',
    sentence: files.length > 0 ? `Upload ${namesOf(files)}` : 'Cancel the file chooser',
    ...(/^https?:/.test(frameUrl) && { url: frameUrl, pageUrl: urlOf(tab).slice(0, 4000) }),
  });
  tab.fileChooser = undefined;
  context.steps.begin({ action: 'upload', value: fileNames(files) });
  context.facts = [{ kind: 'uploaded', files: fileNames(files) }];
  await context.input(() => fillChooser(context.session.host.spec, chooser, files), frame);
}

export const uploads: Feature = (session) => [
  onAction(session, commands.upload, { ignoresPictures: true }, async (context, { files, target: query }) => {
    if (query === undefined) return answerChooser(context, files);
    const target = await findTarget(context, query);
    context.steps.begin({ action: 'upload', value: fileNames(files) }, target);
    const takes = await context.ask(target.call('filesTaken'));
    if (takes === 'none') {
      throw notInteractable(`${target.label} is no enabled file input.`, 'Click it, then call this without `target`.');
    }
    refuseSeveral(takes, files);
    await authorizeAndRecheck(context, { action: 'browser_file_upload', verb: `Upload ${namesOf(files)} to` }, target);
    context.facts = [{ kind: 'uploaded', target: target.shown, files: fileNames(files) }];
    const paths = await pathsFor(session.host.spec, takes, files);
    await context.input(() => target.locator.setInputFiles(paths), target.frame);
  }),

  onAction(session, commands.drop, {}, async (context, { target: query, files, data }) => {
    const target = await findTarget(context, query);
    const options = Object.keys(data).length > 0 ? { data } : {};
    context.steps.begin({ action: 'drop', value: fileNames(files), options }, target);
    const { box, point } = await aimAt(context, target, { needsEnabled: false });
    const items = [...fileNames(files), ...Object.keys(data)];
    const what = items.map(quote).join(', ');
    const content = Object.values(data).join('\n');
    await authorizeAndRecheck(context, { action: 'browser_drop', verb: `Drop ${what} on`, content }, target, box);
    context.facts = [{ kind: 'dropped', target: target.shown, items }];
    await dropOn(context, target, point, { files: pathsOf(context, files), data });
  }),
];
