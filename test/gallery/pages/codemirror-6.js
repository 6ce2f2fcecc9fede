import { javascript } from '@codemirror/lang-javascript';
import { basicSetup, EditorView } from 'codemirror';

const { text = 'function greet(name) {\n  return name;\n}' } = window.options;
const root = document.querySelector('#root');
root.innerHTML = '<h1>Script</h1>';
let removed = '';
const view = new EditorView({
  doc: text,
  parent: root,
  extensions: [
    basicSetup,
    javascript(),
    EditorView.theme({ '&': { height: '300px' } }),
    EditorView.contentAttributes.of({ 'aria-label': 'Code' }),
    EditorView.updateListener.of(({ changes, startState }) =>
      changes.iterChangedRanges((from, to) => {
        removed += startState.sliceDoc(from, to);
      }),
    ),
  ],
});
window.model = () => ({ text: view.state.doc.toString(), removed });
