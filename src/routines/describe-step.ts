import { shorten } from '../base/text.ts';
import { describeLocator } from '../protocol/locator.ts';
import type { Step } from '../protocol/step.ts';

const quoted = (text: string) => JSON.stringify(shorten(text, 200));

function sentenceOf({ action, locator, value, options = {} }: Step): string {
  const target = locator ? describeLocator(locator) : 'the page';
  const text = value === undefined ? '' : [value].flat().map(quoted).join(', ');
  const intoFile = options.filename ? ` into the file ${quoted(options.filename)}` : '';
  switch (action) {
    case 'navigate':
      return `Open ${text}`;
    case 'back':
    case 'forward':
      return `Go ${action}`;
    case 'reload':
      return 'Reload the page';
    case 'click':
      return `${options.count === 2 ? 'Double-click' : options.button === 'right' ? 'Right-click' : 'Click'} ${target}`;
    case 'hover':
      return `Hover over ${target}`;
    case 'drag':
      return options.to ? `Drag ${target} to ${describeLocator(options.to)}` : `Drag within ${target}`;
    case 'type':
      return `Type ${text || 'a password'} into ${target}${options.submit ? ', and press Enter' : ''}`;
    case 'press':
      return `Press ${text || 'a key'}${locator ? ` in ${target}` : ''}`;
    case 'select':
      return `Choose ${text} in ${target}`;
    case 'set_checked':
      return value === 'true'
        ? `Check ${target}`
        : value === 'false'
          ? `Uncheck ${target}`
          : `Set ${target} to ${text}`;
    case 'set_slider':
      return `Set ${target} to ${text}`;
    case 'scroll':
      return `Scroll ${target} ${options.direction ?? ''}`.trim();
    case 'upload':
      return text ? `Upload ${text}${locator ? ` to ${target}` : ''}` : 'Cancel the file chooser';
    case 'drop':
      return `Drop ${text || 'data'} on ${target}`;
    case 'mouse_down':
      return `Press the mouse button on ${target}`;
    case 'mouse_up':
      return `Release the mouse button on ${target}`;
    case 'page_tool':
      return `Call the page's tool ${quoted(options.tool ?? '')} with ${shorten(JSON.stringify(options.input ?? {}), 400)}`;
    case 'accept_dialog':
      return text ? `Answer the dialog with ${text}` : 'Accept the dialog';
    case 'dismiss_dialog':
      return 'Dismiss the dialog';
    case 'open_tab':
      return text ? `Open ${text} in a new tab` : 'Open a new tab';
    case 'select_tab':
      return 'Switch tabs';
    case 'close_tab':
      return 'Close the tab';
    case 'resize':
      if (options.device) return `Emulate ${options.device}`;
      return `Resize the page to ${options.width ? `${options.width} × ${options.height}` : 'the window'}`;
    case 'emulate_media':
      return 'Change the media settings';
    case 'wait':
      return `Wait ${options.seconds} s`;
    case 'wait_for_text':
      return `Wait for ${text}`;
    case 'wait_for_text_gone':
      return `Wait until ${text} is gone`;
    case 'wait_for_element':
      return `Wait for ${target}`;
    case 'read':
    case 'read_text':
      return `Read ${target}${intoFile}`;
    case 'read_attribute':
      return `Read the attribute ${text} of ${target}`;
    case 'evaluate':
      return `Run the script ${text}${intoFile}`;
    case 'screenshot':
      return `Take a screenshot of ${target}${intoFile}`;
    case 'download':
      return `Save the page${intoFile}`;
    case 'save_pdf':
      return `Print the page as a PDF${intoFile}`;
    case 'verify_visible':
      return `Check that ${target} is visible`;
    case 'verify_text':
      return `Check that the page shows ${text}`;
    case 'verify_list':
      return `Check that ${target} lists ${text}`;
    case 'verify_value':
      return `Check that ${target} has the value ${text}`;
    case 'verify_url':
      return `Check that the address is ${text}`;
    case 'verify_count': {
      const kind = `${options.role ?? quoted(options.selector ?? '')}${options.text ? ` with ${quoted(options.text)}` : ''}`;
      return `Check that ${target} has ${value} of: ${kind}`;
    }
    case 'verify_console':
      return `Check that the console has no errors${options.level === 'warning' ? ' or warnings' : ''}`;
    case 'ask_human':
      return `Ask a person ${options.question ? '' : 'to take the wheel '}${text}`;
  }
}

/** A step in plain words. They quote the page, and what was typed. */
export function describeStep(step: Step): string {
  const [, number] = /^tab(\d+)$/.exec(step.tab ?? '') ?? [];
  return sentenceOf(step) + (number ? ` (tab ${number})` : '');
}
