export interface ShortForm {
  tool: string;
  /** The arguments that its words fill, in order: `<needed>`, `[optional]`, and last perhaps `<many...>`. */
  words: string;
  /** Arguments that it always has. */
  fixed?: Record<string, string>;
  description: string;
  /** What follows its name on a command line that works. */
  example: string;
}

const form = (tool: string, words: string, description: string, example = ''): ShortForm => ({
  tool,
  words,
  description,
  example,
});

/** Each takes its tool's other arguments as flags. */
export const SHORT_FORMS: Record<string, ShortForm> = {
  open: form('browser_navigate', '<url>', 'open an address, and print the page with refs', 'example.com'),
  back: form('browser_navigate_back', '', 'go back one page'),
  snapshot: form('browser_snapshot', '[target]', 'print the page, or a part of it, with refs'),
  find: form('browser_find', '[text]', 'search the whole page', '"Sign in"'),
  read: form('browser_read', '[target]', 'print the page as Markdown, or save a table', '--filename ./orders.csv'),
  click: form('browser_click', '<target>', 'click a ref or a selector', 'e12'),
  type: form('browser_type', '<target> <text>', "replace a field's text", 'e3 "Printer jam" --submit'),
  select: form('browser_select_option', '<target> <values...>', 'choose options in a list', 'e5 High'),
  press: form('browser_press_key', '<key>', 'press a key or chord', 'Control+A'),
  upload: form('browser_file_upload', '<paths...>', 'answer the open file chooser with local files', './report.pdf'),
  eval: form('browser_evaluate', '<function> [target]', 'run JavaScript in the page', '"() => document.title"'),
  screenshot: form('browser_take_screenshot', '[filename]', 'save a picture in a local file', './page.png --full-page'),
  wait: {
    ...form('ask_human', '[request_id]', 'wait for a person to decide a request', 'req_k3v9x0q2m7ta'),
    fixed: { action: 'wait' },
  },
};
