import { Terminal } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';

const terminal = new Terminal({ rows: 12 });
terminal.open(document.querySelector('#root'));
let [received, line] = ['', ''];
terminal.onData((data) => {
  received += data;
  for (const character of data) {
    terminal.write(character === '\r' ? `\r\nFinished ${line}\r\nshell> ` : character);
    line = character === '\r' ? '' : line + character;
  }
});
terminal.write('Welcome aboard\r\nshell> ', () => {
  window.model = () => received;
});
