import { toTarget } from '../protocol/locator.ts';
import { mapInput, PASSWORD_MARK } from '../protocol/page-tool-input.ts';
import type { Step } from '../protocol/step.ts';

export interface StepCall {
  tool: string;
  arguments: Record<string, unknown>;
}

type Call = [tool: string, args: Record<string, unknown>];

function callOf({ action, locator, value, options = {} }: Omit<Step, 'result'>): Call | undefined {
  const target = locator && toTarget(locator);
  const list = value === undefined ? [] : [value].flat();
  const [text] = list;
  const { button, count, modifiers, position, holdMs, filename, seconds } = options;
  switch (action) {
    case 'navigate':
      return ['browser_navigate', { url: text }];
    case 'back':
      return ['browser_navigate_back', {}];
    case 'forward':
      return ['navigate_page', { action: 'go_forward' }];
    case 'reload':
      return ['manage_tab', { action: 'refresh' }];
    case 'click':
      return ['browser_click', { target, button, clickCount: count, modifiers, position, hold: holdMs }];
    case 'hover':
      return ['browser_hover', { target, position }];
    case 'drag': {
      const { to, endPosition, path } = options;
      const endTarget = to && toTarget(to);
      return ['browser_drag', { startTarget: target, endTarget, startPosition: position, endPosition, path }];
    }
    case 'type': {
      const { replace, submit, append, keyByKey } = options;
      return ['browser_type', { target, text, replace, submit, slowly: keyByKey, append: append ?? false }];
    }
    case 'press':
      return ['browser_press_key', { key: text, target }];
    case 'select':
      return ['browser_select_option', { target, values: list }];
    case 'set_checked':
    case 'set_slider':
      return ['browser_fill_form', { fields: [{ target, value: text }] }];
    case 'scroll':
      return ['browser_scroll', { target, direction: options.direction, amount: options.pixels }];
    case 'upload':
      return ['browser_file_upload', { target, paths: list }];
    case 'drop':
      return ['browser_drop', { target, paths: list, data: options.data }];
    case 'mouse_down':
    case 'mouse_up':
      return [`browser_${action}`, { button }];
    case 'page_tool': {
      const input = mapInput(options.input ?? {}, (given) => (given === PASSWORD_MARK ? text : given));
      return ['browser_page_tool', { name: options.tool, input }];
    }
    case 'accept_dialog':
    case 'dismiss_dialog':
      return ['browser_handle_dialog', { accept: action === 'accept_dialog', promptText: text }];
    case 'open_tab':
      return ['browser_tabs', { action: 'new', url: text, isolatedContext: options.isolatedContext }];
    case 'select_tab':
      return ['browser_tabs', { action: 'select' }];
    case 'close_tab':
      return ['browser_tabs', { action: 'close' }];
    case 'resize':
      return [
        'browser_resize',
        {
          width: options.width,
          height: options.height,
          device: options.device ?? (options.width ? undefined : 'none'),
        },
      ];
    case 'emulate_media':
      return ['browser_emulate_media', { ...options.media }];
    case 'wait':
      return ['browser_wait_for', { time: seconds }];
    case 'wait_for_text':
      return ['browser_wait_for', { text, time: seconds }];
    case 'wait_for_text_gone':
      return ['browser_wait_for', { textGone: text, time: seconds }];
    case 'wait_for_element':
      return ['find_element', { action: 'wait_for', selector: { ref: target }, timeout: seconds }];
    case 'read':
      return ['browser_read', { target, filename, append: options.append, scroll: options.scroll, page: options.page }];
    case 'read_text':
      return ['find_element', { action: 'get_text', selector: { ref: target } }];
    case 'read_attribute':
      return ['find_element', { action: 'get_attribute', selector: { ref: target }, attribute_name: text }];
    case 'evaluate':
      return ['browser_evaluate', { function: text, target, filename }];
    case 'screenshot':
      return ['browser_take_screenshot', { target, filename, fullPage: options.fullPage }];
    case 'download':
      return ['browser_files', { action: 'save_page', name: filename }];
    case 'save_pdf':
      return ['browser_pdf_save', { filename }];
    case 'verify_visible':
      return ['browser_verify_element_visible', { role: locator?.role, accessibleName: locator?.name ?? '' }];
    case 'verify_text':
      return ['browser_verify_text_visible', { text }];
    case 'verify_list':
      return ['browser_verify_list_visible', { target, items: list }];
    case 'verify_value':
      return ['browser_verify_value', { target, value: text }];
    case 'verify_url':
      return ['browser_verify_url', { url: text }];
    case 'verify_count': {
      const { role, selector } = options;
      return [
        'browser_verify_count',
        { target, role, selector, text: options.text, count: Number(text?.trim() || Number.NaN) },
      ];
    }
    case 'verify_console':
      return ['browser_verify_console', { level: options.level, ignore: options.ignore }];
    case 'ask_human':
      return options.question
        ? ['ask_human', { action: 'confirm', question: text }]
        : ['ask_human', { action: 'handoff', reason: text, private: !options.open }];
    default:
      return undefined;
  }
}

/** The tool call that does a page step again. The caller adds `browser_id` and `tab_id`. */
export function callFor(step: Omit<Step, 'result'>): StepCall | undefined {
  const call = callOf(step);
  if (!call) return undefined;
  const given = Object.entries(call[1]).filter(([, value]) => value !== undefined);
  return { tool: call[0], arguments: Object.fromEntries(given) };
}
