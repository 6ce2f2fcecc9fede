import type { UiDevTools, UiNode } from './ui-devtools.ts';

/** What a dialog of the browser's own shows. Its text fields are never read. */
export interface DialogContent {
  text: string;
  /** The cross in its corner. */
  closeButton: UiNode | undefined;
  buttons: { node: UiNode; label: string; isDefault: boolean }[];
}

/** The view that holds the content of every dialog and bubble. */
export const isDialogBody = (node: UiNode) => node.name === 'DialogClientView';

function widgetOf(node: UiNode | undefined): UiNode | undefined {
  return !node || node.kind === 'Widget' ? node : widgetOf(node.parent);
}

/** The widgets of the open dialogs, but for those of a page's script, which CDP reports. */
export function openDialogs(ui: UiDevTools): UiNode[] {
  const widgets = [...ui.nodes()].filter(isDialogBody).flatMap((body) => widgetOf(body) ?? []);
  return widgets.filter(({ name }) => !name.startsWith('JavaScript'));
}

/** A dialog's title comes after its body in the tree. */
function inReadingOrder(node: UiNode): UiNode[] {
  const children = [...node.children].sort((a, b) => Number(isDialogBody(a)) - Number(isDialogBody(b)));
  return [node, ...children.flatMap(inReadingOrder)];
}

export async function contentOf(ui: UiDevTools, widget: UiNode): Promise<DialogContent> {
  const isInCorner = ({ name, parent }: UiNode) => name === 'ImageButton' && parent?.name === 'BubbleFrameView';
  const views = inReadingOrder(widget).filter((node) => /^(Label|MdTextButton)$/.test(node.name) || isInCorner(node));
  const read = await Promise.all(views.map(async (node) => ({ node, properties: await ui.propertiesOf(node) })));
  const shown = read.filter(({ properties }) => properties.Visible === 'true' && properties.Enabled === 'true');
  const labels = shown.filter(({ node }) => node.name === 'Label').flatMap(({ properties }) => properties.Text || []);
  return {
    text: [...new Set(labels)].join(': '),
    closeButton: shown.findLast(({ node }) => isInCorner(node))?.node,
    buttons: shown
      .filter(({ node }) => node.name === 'MdTextButton')
      .map(({ node, properties }) => ({
        node,
        label: properties.Text ?? '',
        isDefault: properties.IsDefault === 'true',
      })),
  };
}
