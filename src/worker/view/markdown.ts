import type { SeenNode } from './capture.ts';
import { UNSEEN } from './lines.ts';
import { cellsShown, createLayout, holdsTable, isTable, partsOf } from './tables.ts';
import { whyUnread } from './unread-frames.ts';

const TOGGLES = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio']);
const FIELDS = new Set(['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider', 'progressbar', 'meter', 'listbox']);

const flat = (text: string) => text.replace(/\s*\n\s*/g, ' ').trim();
const indented = (text: string, first: string, rest: string) => first + text.replace(/\n(?=.)/g, `\n${rest}`);

/** `pageUrl` lets the links of the page's own site be written short. */
export function toMarkdown(nodes: SeenNode[], pageUrl: string): string {
  const origin = URL.canParse(pageUrl) ? new URL(pageUrl).origin : 'null';

  function link(node: SeenNode, inner: string): string {
    const url = node.url ?? '';
    const label = flat(inner.replace(/^#+ /gm, '')) || node.name || '';
    if (!/^(https?|mailto|tel):/.test(url) || url.startsWith(`${pageUrl.split('#')[0]}#`)) return label;
    const address = url.startsWith(`${origin}/`) && !url.startsWith(`${origin}//`) ? url.slice(origin.length) : url;
    return `[${label}](${address.replaceAll('(', '%28').replaceAll(')', '%29')})`;
  }

  function table(node: SeenNode): string {
    const children = partsOf(node);
    const rows = children.filter((child) => child.role === 'row');
    // A table that holds tables is there for layout.
    if (rows.length === 0 || holdsTable(node)) {
      return blocks(children.flatMap((child) => (child.role === 'row' ? (child.children ?? []) : [child])));
    }
    const layOut = createLayout(rows);
    const cells = rows.map((row) =>
      cellsShown(layOut(row)).map((cell) => flat(cell ? render(cell) : '').replaceAll('|', '\\|')),
    );
    const width = cells.reduce((widest, row) => Math.max(widest, row.length), 1);
    const [header = [], ...body] = cells;
    const line = (row: string[]) => `| ${row.join(' | ')} |`;
    const padded = [...header, ...new Array<string>(width - header.length).fill('')];
    const grid = [line(padded), `|${'---|'.repeat(width)}`, ...body.map(line)].join('\n');
    const others = blocks(children.filter((child) => child.role !== 'row'));
    return [node.name, grid, others].filter(Boolean).join('\n\n');
  }

  function list(node: SeenNode): string {
    let number = node.count;
    const items = (node.children ?? []).map((item) => {
      const text = blocks(item.role === 'listitem' ? (item.children ?? []) : [item]).replace(/\n\n/g, '\n');
      if (item.role !== 'listitem') return text && indented(text, '  ', '  ');
      const bullet = number === undefined ? '- ' : `${number++}. `;
      return text && indented(text, bullet, ' '.repeat(bullet.length));
    });
    return items.filter(Boolean).join('\n');
  }

  function render(node: SeenNode): string {
    const { role, name = '', value, states = [], children = [] } = node;
    if (role === 'text') return node.unseen && name.trim() ? name.replace(/\s*$/, ` ${UNSEEN}$&`) : name;
    if (role === 'pre') return `\`\`\`\n${verbatim(children).replace(/^\n+|\s+$/g, '')}\n\`\`\``;
    if (role === 'list') return list(node);
    if (isTable(node)) return table(node);
    if (whyUnread(node)) return `[frame ${whyUnread(node)}]`;
    const inner = blocks(children);
    if (role === 'link') return link(node, inner);
    if (role === 'heading') {
      const level = Number(states.find((state) => state.startsWith('level='))?.slice('level='.length));
      return `${'#'.repeat(Math.min(level || 2, 6))} ${flat(inner) || name}`;
    }
    if (role === 'img' || role === 'canvas') return name ? `![${name}]` : [`![${role}]`, inner].join(' ');
    if (role === 'code') return `\`${inner}\``;
    if (role === 'deletion') return `~~${inner}~~`;
    if (role === 'blockquote') return inner.replace(/^/gm, '> ');
    if (role === 'row') return `| ${children.map((cell) => flat(render(cell))).join(' | ')} |`;
    if (role === 'button') return `[${flat(inner) || name || 'button'}]`;
    if (TOGGLES.has(role)) return `[${states.includes('checked') ? 'x' : ' '}] ${flat(inner) || name} `;
    const partial = states.find((state) => state.startsWith('partial'));
    if (FIELDS.has(role) && !inner) return `[${name || role}${partial ? ` (${partial})` : ''}: ${value ?? ''}]`;
    return role === 'group' || role === 'figure' ? [name, inner].filter(Boolean).join('\n\n') : inner;
  }

  const verbatim = (children: SeenNode[]): string =>
    children
      .map((child) => (child.inline ? '' : '\n') + (child.children ? verbatim(child.children) : (child.name ?? '')))
      .join('');

  function blocks(siblings: SeenNode[]): string {
    const paragraphs: string[] = [];
    for (const node of siblings) {
      const text = render(node);
      if (node.inline && paragraphs.length > 0) paragraphs[paragraphs.length - 1] += text;
      else paragraphs.push(text);
    }
    const tidied = paragraphs.map((text) => (text.includes('\n') ? text : text.replace(/ {2,}/g, ' ')).trim());
    return tidied.filter(Boolean).join('\n\n');
  }

  return blocks(nodes);
}
