import { createEmptyHistoryState, registerHistory } from '@lexical/history';
import { ListItemNode, ListNode } from '@lexical/list';
import { HEADING, registerMarkdownShortcuts, UNORDERED_LIST } from '@lexical/markdown';
import { HeadingNode, QuoteNode, registerRichText } from '@lexical/rich-text';
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from 'lexical';

const root = document.querySelector('#root');
root.innerHTML = '<div contenteditable role="textbox" aria-label="Letter"></div>';
const editor = createEditor({ nodes: [HeadingNode, QuoteNode, ListNode, ListItemNode] });
editor.setRootElement(root.firstChild);
registerRichText(editor);
registerHistory(editor, createEmptyHistoryState(), 300);
registerMarkdownShortcuts(editor, [HEADING, UNORDERED_LIST]);

const paragraph = (...pieces) => $createParagraphNode().append(...pieces);
editor.update(
  () => {
    $getRoot().append(
      paragraph($createTextNode('Dear '), $createTextNode('Ada Lovelace').setFormat('bold'), $createTextNode(',')),
      paragraph($createTextNode('The parcel leaves on Monday.')),
    );
  },
  { discrete: true },
);
const textsOf = (nodes) => nodes.map((node) => node.getTextContent());
window.model = () =>
  editor.read(() => ({
    text: textsOf($getRoot().getChildren()).join('\n'),
    bold: textsOf(
      $getRoot()
        .getAllTextNodes()
        .filter((node) => node.hasFormat('bold')),
    ),
  }));
