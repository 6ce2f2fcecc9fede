/** Every page here reports with `say(text)`, which a reply then shows. */
export const LOG = `<p id="log"></p><script>const say = (text) => log.append(text + ';')</script>`;

/** A button, a form, and a log that tells whether input arrives. */
export const REST_OF_PAGE = `<button id="other" onclick="say('other')">Other way</button>
  <form onsubmit="event.preventDefault(); say('sent ' + code.value)"><input id="code" aria-label="Code"></form>${LOG}`;

export const PASSKEY = `navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16), timeout: 120000 } })
  .catch((error) => say(error.name))`;

/** A page whose button `#go` runs the script. */
export const pageThat = (script) => `<button id="go" onclick="go()">Go</button>${REST_OF_PAGE}
  <script>async function go() { ${script} }</script>`;

const RECEIPT = `<title>Receipt</title><h1>Receipt 4471</h1><p style="break-before: page">Second sheet</p>`;
export const PRINT_IN_POPUP = `const popup = open('', '', 'width=500,height=500');
  popup.document.write(${JSON.stringify(RECEIPT)}); popup.document.close(); popup.print(); popup.close(); say('printed')`;
export const PRINT_IN_FRAME = `const frame = Object.assign(document.createElement('iframe'), { hidden: true });
  frame.srcdoc = ${JSON.stringify(RECEIPT)};
  await new Promise((resolve) => { frame.onload = resolve; document.body.append(frame) });
  frame.contentWindow.print(); say('printed')`;
