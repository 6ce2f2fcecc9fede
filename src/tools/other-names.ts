// Tool and argument names from the servers that Wheelhouse replaces. They are accepted, but not listed.
import { z } from 'zod';
import type { RegisteredTool } from './tool.ts';

interface OtherArguments {
  /** Each other name, with the argument that it stands for. */
  renamed: Record<string, string>;
  /** Playwright MCP's descriptions of a target, which are not needed here. */
  ignored: string[];
}

const TARGET: OtherArguments = { renamed: { ref: 'target' }, ignored: ['element'] };
const POINT: OtherArguments = { renamed: {}, ignored: ['element'] };

const ARGUMENTS: Record<string, OtherArguments> = {
  browser_click: TARGET,
  browser_hover: TARGET,
  browser_scroll: TARGET,
  browser_type: TARGET,
  browser_select_option: TARGET,
  browser_file_upload: TARGET,
  browser_drop: TARGET,
  browser_evaluate: TARGET,
  browser_take_screenshot: TARGET,
  browser_snapshot: TARGET,
  browser_generate_locator: TARGET,
  browser_verify_list_visible: TARGET,
  browser_verify_value: TARGET,
  browser_highlight: TARGET,
  browser_hide_highlight: TARGET,
  browser_drag: { renamed: { startRef: 'startTarget', endRef: 'endTarget' }, ignored: ['startElement', 'endElement'] },
  browser_mouse_move_xy: POINT,
  browser_mouse_click_xy: POINT,
  browser_mouse_drag_xy: POINT,
  type_text: { renamed: { text: 'value' }, ignored: [] },
};

/** Each alias, with the tool that it calls and the values of `action` that it takes. The first is the default. */
const ALIASES: Record<string, [tool: string, action: string, ...others: string[]]> = {
  start_browser: ['browser_control', 'start'],
  stop_browser: ['browser_control', 'stop'],
  click_element: ['interact_element', 'click'],
  type_text: ['interact_element', 'type'],
  query: ['find_element', 'find', 'find_all'],
  new_tab: ['manage_tab', 'create'],
  close_tab: ['manage_tab', 'close'],
};

/** Playwright MCP's tools that a sandbox rules out, with what to do instead. */
export const LEFT_OUT = new Map([
  ['browser_run_code_unsafe', 'No code runs outside a page here. Use browser_evaluate or browser_batch.'],
  ['browser_resume', 'No script runs outside a page here, so none is paused. To wait for a person, use ask_human.'],
  [
    'browser_annotate',
    'Use ask_human with action "handoff" and private false: you learn what they click, and their note.',
  ],
]);

export function aliasesOf(tool: RegisteredTool): RegisteredTool[] {
  return Object.entries(ALIASES)
    .filter(([, [name]]) => name === tool.name)
    .map(([name, [, action, ...others]]) => ({
      ...tool,
      name,
      aliasOf: tool.name,
      toolsets: ['unified'],
      input: tool.input.extend({ action: z.enum([action, ...others]).default(action) }),
    }));
}

export function otherArgumentsOf(toolName: string): string[] {
  const { renamed = {}, ignored = [] } = ARGUMENTS[toolName] ?? {};
  return [...ignored, ...Object.keys(renamed)];
}

export function withOwnArgumentNames(toolName: string, given: Record<string, unknown>): Record<string, unknown> {
  const args = { ...given };
  for (const [other, own] of Object.entries(ARGUMENTS[toolName]?.renamed ?? {})) {
    if (other in args) args[own] ??= args[other];
  }
  for (const other of otherArgumentsOf(toolName)) delete args[other];
  return args;
}

/** For one of `browser_fill_form`'s fields. */
export const withOwnFieldNames = (field: unknown) =>
  typeof field === 'object' && field !== null && 'ref' in field ? { target: field.ref, ...field } : field;

/** Some servers write `service.list_services` for `service_list_services`. */
export const withoutDots = (toolName: string) => toolName.replaceAll('.', '_');
