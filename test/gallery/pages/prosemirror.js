import { exampleSetup } from 'prosemirror-example-setup';
import { DOMParser } from 'prosemirror-model';
import { schema } from 'prosemirror-schema-basic';
import { EditorState } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';
import 'prosemirror-view/style/prosemirror.css';

const source = document.createElement('div');
source.innerHTML = '<p>Dear <strong>Ada Lovelace</strong>,</p><p>The parcel leaves on Monday.</p>';
const view = new EditorView(document.querySelector('#root'), {
  attributes: { 'aria-label': 'Letter' },
  state: EditorState.create({
    doc: DOMParser.fromSchema(schema).parse(source),
    plugins: exampleSetup({ schema, menuBar: false }),
  }),
});
window.model = () => {
  const { doc } = view.state;
  const bold = [];
  doc.descendants((node) => {
    if (schema.marks.strong.isInSet(node.marks)) bold.push(node.text);
  });
  return { text: doc.textBetween(0, doc.content.size, '\n', '\n'), bold };
};
