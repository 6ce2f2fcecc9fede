import { editor as editors } from 'monaco-editor/editor';
import 'monaco-editor/features/register.all';
import 'monaco-editor/languages/definitions/javascript/register';

const { text = 'function greet(name) {\n  return name;\n}', ...settings } = window.options;
// Its worker only adds suggestions and links, so one that never answers will do.
window.MonacoEnvironment = { getWorker: () => new Worker(URL.createObjectURL(new Blob([]))) };
const root = document.querySelector('#root');
root.innerHTML = '<h1>Script</h1><div style="height: 300px; border: 1px solid gray"></div>';
const editor = editors.create(root.lastChild, {
  value: text,
  language: 'javascript',
  ariaLabel: 'Code',
  minimap: { enabled: false },
  ...settings,
});
let [removed, earlier] = ['', text];
editor.onDidChangeModelContent(({ changes }) => {
  for (const { rangeOffset, rangeLength } of changes) removed += earlier.slice(rangeOffset, rangeOffset + rangeLength);
  earlier = editor.getValue();
});
window.model = () => ({ text: editor.getValue(), removed });
