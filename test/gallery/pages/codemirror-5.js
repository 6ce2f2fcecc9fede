import CodeMirror from 'codemirror5';
import 'codemirror5/addon/edit/closebrackets.js';
import 'codemirror5/lib/codemirror.css';
import 'codemirror5/mode/javascript/javascript.js';

const { text = 'function greet(name) {\n  return name;\n}' } = window.options;
const root = document.querySelector('#root');
root.innerHTML = '<h1>Script</h1><textarea></textarea>';
root.lastChild.value = text;
const editor = CodeMirror.fromTextArea(root.lastChild, {
  lineNumbers: true,
  autoCloseBrackets: true,
  screenReaderLabel: 'Code',
});
let removed = '';
editor.on('change', (_editor, change) => {
  removed += change.removed.join('\n');
});
window.model = () => ({ text: editor.getValue(), removed });
