// biome-ignore-all lint/performance/useDomNodeTextContent: what counts here is the text that is drawn

/**
 * Runs in the page, and gives it `window.mutator`. Each case starts from the markup that the page had at first. Every
 * control carries its number in `data-n`, which no locator reads and no copy keeps: that is how a case is judged.
 */
export function installMutator() {
  const CONTROLS = 'a[href], button, input:not([type=hidden]), select, textarea';
  const ROWS = 'tr, li, article, [data-card]';
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true }) &&
    element.getBoundingClientRect().width > 1 &&
    element.getBoundingClientRect().right > 0;
  const all = (selector) => [...document.body.querySelectorAll(selector)];
  const controls = all(CONTROLS).filter(isShown);
  for (const [number, control] of controls.entries()) control.dataset.n = number;
  for (const script of all('script')) script.remove();
  const pristine = document.body.innerHTML;
  const sheets = [...document.styleSheets];
  const css = sheets.flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText)).join('\n');
  // A build that renames ids and classes renames them in its styles too.
  const SUFFIX = '_x7f3a9';
  const sheetsBySigns = new Map();
  function restyle(signs) {
    if (!sheetsBySigns.has(signs)) {
      const names = new RegExp(`(?<!\\d)[${signs}][a-z_][\\w-]*`, 'gi');
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(css.replace(/[^{}]+\{/g, (selectors) => selectors.replace(names, `$&${SUFFIX}`)));
      sheetsBySigns.set(signs, sheet);
    }
    for (const old of sheets) old.disabled = true;
    document.adoptedStyleSheets = [sheetsBySigns.get(signs)];
  }

  let state = 1;
  function random() {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  }
  const pick = (list) => list[Math.floor(random() * list.length)];

  /** The text that names a control, to read and to write. */
  function wordsOf(control) {
    if (control.hasAttribute('aria-label')) return attribute(control, 'aria-label');
    if (control.title && !control.innerText.trim() && !control.labels?.length) return attribute(control, 'title');
    if (control.matches('input[type=submit], input[type=button]')) return attribute(control, 'value');
    const texts = document.createTreeWalker(control.labels?.[0] ?? control, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const node = texts.currentNode;
      if (!/\p{L}/u.test(node.data) || node.parentElement.closest('select, textarea')) continue;
      return { text: node.data.trim(), set: (text) => Object.assign(node, { data: text }) };
    }
    return undefined;
  }
  const attribute = (element, name) => ({
    text: element.getAttribute(name),
    set: (text) => element.setAttribute(name, text),
  });

  /** A new control has attributes of its own. */
  function copyOf(element) {
    const copy = element.cloneNode(true);
    for (const each of [copy, ...copy.querySelectorAll('*')]) {
      for (const name of ['data-n', 'id', 'for', 'name', 'data-testid']) each.removeAttribute(name);
      if (each.hasAttribute('href')) each.setAttribute('href', `/elsewhere/${pick([...'abcdefg'])}`);
    }
    return copy;
  }

  function labelledCopyOf(control) {
    const copy = copyOf(control);
    if (control.labels?.length) copy.setAttribute('aria-label', wordsOf(control)?.text ?? '');
    return copy;
  }

  const REWORDINGS = [
    (text) => text.toUpperCase(),
    (text) => text.replace(/\b\p{Ll}/gu, (letter) => letter.toUpperCase()),
    (text) => `${text}…`,
    (text) => `${text}:`,
    (text) => `${text} »`,
    (text) => `✓ ${text}`,
    (text) => `${text} now`,
    (text) => `${text} (2)`,
    (text) => text.replace(/^(\S+) /, '$1 your '),
    (text) => text.replace(/ (this|the|your) /, ' '),
    (text) => text.replace(/(\p{Ll}{4})$/u, (end) => (end.endsWith('s') ? end.slice(0, -1) : `${end}s`)),
    (text) =>
      text
        .replace(/log in/i, 'Sign in')
        .replace(/delete/i, 'Remove')
        .replace(/cart/, 'basket'),
  ];

  const mutations = {
    ids() {
      for (const name of ['id', 'for', 'form', 'aria-labelledby']) {
        for (const element of all(`[${name}]`)) element.setAttribute(name, element.getAttribute(name) + SUFFIX);
      }
    },
    classes() {
      for (const element of all('[class]')) {
        element.setAttribute('class', [...element.classList].map((name) => name + SUFFIX).join(' '));
      }
    },
    /** Shuffles the rows, items or fields that the target is one of. */
    order(target) {
      for (let item = target.closest(ROWS) ?? target; item.parentElement !== document.body; item = item.parentElement) {
        const isPeer = (other) =>
          other.localName === item.localName && (other.matches(CONTROLS) || other.querySelector(CONTROLS));
        const peers = [...item.parentElement.children].filter((other) => isPeer(other) && !other.querySelector('th a'));
        // A field would be parted from the words beside it, and what follows a heading from that heading.
        const isMovable =
          !item.matches('input, select, textarea') &&
          !item.parentElement.querySelector(':scope > :is(h2, h3) ~ :is(h2, h3)');
        if (peers.length < 2 || !isMovable) continue;
        const places = peers.map((peer) => peer.parentNode.insertBefore(new Comment(), peer));
        for (const place of places) place.replaceWith(peers.splice(Math.floor(random() * peers.length), 1)[0]);
        return;
      }
    },
    wrappers(target) {
      const wrappable = all('div, p, form, table, ul, label, button, a, input, [data-card]');
      for (const element of [target, ...wrappable.filter(() => random() < 0.2)]) {
        const wrapper = document.createElement(getComputedStyle(element).display === 'block' ? 'div' : 'span');
        element.replaceWith(wrapper);
        wrapper.append(element);
      }
    },
    /** A button goes to the other end of its row, form or section. */
    moved(target) {
      const home = target.closest('td, li, article, [data-card], form, section');
      if (target.matches('button, input[type=submit]')) home?.[pick(['prepend', 'append'])](target);
    },
    wording(target) {
      const words = wordsOf(target);
      words?.set(pick(REWORDINGS.map((change) => change(words.text)).filter((text) => text !== words.text)));
    },
    /** Beside the target, with a name that differs by a word. */
    similarName(target) {
      const copy = labelledCopyOf(target);
      const words = wordsOf(copy);
      if (!words) return;
      words.set(
        pick(['% all', '% later', '% draft', 'Undo %', '% and close', '% 2', 'Old %']).replace('%', () => words.text),
      );
      (target.closest('label') ?? target)[pick(['before', 'after'])](copy);
    },
    /** The same name, in a new section of the page. */
    sameName(target) {
      const section = document.createElement('section');
      section.innerHTML = '<h2>Newsletter</h2><p>Hear from us each week.</p><p>No advertising.</p>';
      section.lastChild.before(labelledCopyOf(target));
      document.body[pick(['prepend', 'append'])](section);
    },
    /** The row of another record, whose texts are nearly the same. */
    similarRow(target) {
      const row = target.closest(ROWS);
      // The copy of a row that is only buttons would be the same in every way.
      const said = [row, ...(row?.querySelectorAll('button') ?? [])].map((each) => each?.innerText.trim().length ?? 0);
      if (said[0] <= said.slice(1).reduce((sum, length) => sum + length + 1, 0)) return;
      const copy = copyOf(row);
      const texts = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
      const change = pick([(text) => `${text} copy`, (text) => `${text}0`]);
      while (texts.nextNode()) {
        const node = texts.currentNode;
        if (node.data.trim() && !node.parentElement.closest('button')) node.data = change(node.data.trim());
      }
      row[pick(['before', 'after'])](copy);
    },
  };
  const LOOK_ALIKES = ['similarName', 'sameName', 'similarRow'];

  window.mutator = {
    controls: controls.length,
    reset() {
      document.body.innerHTML = pristine;
    },
    /** Changes the page around control `number`. Says what it did, and whether that control is still there. */
    mutate(number, seed) {
      this.reset();
      state = Math.imul(seed, 2654435761) >>> 0;
      const target = document.querySelector(`[data-n="${number}"]`);
      const applied = [
        ...(random() < 0.5 ? [pick(LOOK_ALIKES)] : []),
        ...['order', 'moved', 'wording', 'wrappers', 'classes', 'ids'].filter(() => random() < 0.45),
      ];
      for (const name of applied) mutations[name](target);
      restyle(`${applied.includes('ids') ? '#' : ''}${applied.includes('classes') ? '.' : ''}`);
      if (random() < 0.3) {
        const row = random() < 0.5 && target.closest(ROWS);
        (row || target).remove();
        applied.push(row ? 'rowRemoved' : 'removed');
      }
      return { applied, remains: target.isConnected && isShown(target) };
    },
  };
}
