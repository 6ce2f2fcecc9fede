import { describe, expect, test } from 'vitest';
import { refOf, setUpViewRig, withoutNumbers } from './view-rig.ts';

const rig = setUpViewRig();
const seen = async (html) => withoutNumbers(await rig.open(html));
const READERS_ONLY = 'position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)';
const ICON = '<svg width=16 height=16 aria-hidden=true><rect width=16 height=16 /></svg>';
const PICTURE = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E";

describe('text that a person cannot see', () => {
  test.each([
    ['transparent', '<p style="opacity:0">Paid</p>'],
    ['in a transparent ancestor', '<div style="opacity:0"><p><b>Paid</b></p></div>'],
    ['filtered out', '<p style="filter:opacity(0)">Paid</p>'],
    ['without ink', '<p style="color:transparent">Paid</p>'],
    ['without size', '<p style="font-size:0;height:20px">Paid</p>'],
    ['scaled to nothing', '<div style="transform:scale(0)"><p>Paid</p></div>'],
    ['clipped', '<p style="position:absolute;clip:rect(1px,1px,1px,1px)">Paid</p>'],
    ['clipped by a path', '<p style="clip-path:inset(0 100% 0 0)">Paid</p>'],
    ['for screen readers', `<p role=status style="${READERS_ONLY}">Paid</p>`],
    ['parked on the left', '<p style="position:absolute;left:-9999px">Paid</p>'],
    ['parked above', '<p style="position:absolute;top:-200px">Paid</p>'],
    ['indented away', '<p style="text-indent:-9999px">Paid</p>'],
    ['in a drawer', '<nav style="position:fixed;right:0;translate:100%"><a href=/a>Paid</a> <a href=/b>Due</a></nav>'],
    ['fixed below the window', '<p style="position:fixed;top:100%">Paid</p>'],
    [
      'beyond a page that does not scroll across',
      '<body style="overflow-x:hidden"><p style="position:absolute;left:100%">Paid',
    ],
    [
      'on another slide',
      '<div style="overflow:hidden;width:200px"><p style="margin-left:200px;width:200px">Paid</div>',
    ],
    ['below the cut of a box', '<div style="overflow:hidden;height:20px"><div style="height:30px"></div>Paid</div>'],
    ['in a closed layer', '<div style="position:fixed;inset:0;opacity:0"><button>Paid</button></div>'],
    ['in a transparent frame', '<iframe style="opacity:0" srcdoc="Paid"></iframe>'],
  ])('is neither shown nor waited for: %s', async (_, html) => {
    expect(await seen(`<p>Basket</p>${html}`)).toBe('Basket');
    expect(await rig.view.showsText('Paid')).toBe(false);
  });

  test.each([
    ['faint', '<p style="opacity:.2">Paid</p>'],
    ['filled by a gradient', '<p style="color:transparent;background:linear-gradient(red,blue) text"><b>Paid</b></p>'],
    ['over its own drawing', '<canvas></canvas><p style="position:absolute;top:20px;color:transparent">Paid</p>'],
    ['far down', '<p style="margin-top:5000px">Paid</p>'],
    ['far right', '<p style="margin-left:5000px">Paid</p>'],
    ['far left in a right-to-left page', '<html dir=rtl><p style="margin-right:5000px">Paid</p>'],
    ['deep in a scroller', '<div style="overflow:auto;height:50px"><p style="margin:900px">Paid</p></div>'],
    [
      'after an ellipsis',
      '<p style="overflow:hidden;text-overflow:ellipsis;white-space:nowrap;width:30px">The invoice is <b>Paid</b>',
    ],
    [
      'in a clipped column',
      '<div style="overflow:hidden;width:50px"><table><tr><td style="padding:90px">1<td>Paid</table></div>',
    ],
    [
      'in a box that scrolls by script',
      `<div id=box style="overflow:hidden;height:50px"><p style="margin-top:900px">Paid</p></div>
       <script>box.addEventListener('wheel', () => {})</script>`,
    ],
    [
      'in a page that scrolls by script',
      '<div style="position:fixed;inset:0;overflow:hidden"><p style="margin-top:5000px">Paid</div>',
    ],
    ['in the top layer', '<div style="opacity:0"><p popover id=tip>Paid</p></div><script>tip.showPopover()</script>'],
    ['hidden only from screen readers', '<p aria-hidden=true>Paid</p>'],
    ['drawn by a style', '<style>p:empty::after { content: "Paid" }</style><p></p>'],
    ['the label of a field', '<label>Paid <input></label>'],
  ])('is not confused with text that is %s', async (_, html) => {
    expect(await seen(html)).toContain('Paid');
    expect(await rig.view.showsText('Paid')).toBe(true);
  });

  test.each(['none', 'all 60s steps(1)'])('is reported when it appears, with the transition %s', async (transition) => {
    await rig.open(
      `<h1>Basket</h1><p id=toast style="position:fixed;right:0;opacity:0;translate:100%;transition:${transition}">Paid`,
    );
    expect(await rig.after(`Object.assign(toast.style, { opacity: 1, translate: 0 })`)).toBe('+ Paid');
    expect(await rig.view.showsText('paid')).toBe(true);
  });

  test('is gone as soon as it fades out', async () => {
    await rig.open('<h1>Basket</h1><p id=toast style="transition:opacity 1s">Paid');
    const halfway = `toast.style.opacity = 0; for (const fade of toast.getAnimations()) { fade.pause(); fade.currentTime = 200 }`;
    expect(await rig.after(halfway)).toBe('- Paid');
  });

  test('is marked, and not waited for, where it may fade in on scroll', async () => {
    const text = await seen(
      '<h1>Top</h1><section id=more style="margin-top:3000px;opacity:0"><p>Prices</p><a href=/buy>Buy</a>',
    );
    expect(text).toContain('Prices [unseen]\nlink "Buy" [ref] [unseen]');
    expect(await rig.view.showsText('Prices')).toBe(false);
    const after = await rig.after('more.scrollIntoView(); more.style.opacity = 1');
    expect(withoutNumbers(after)).toBe('~ Prices\n~ link "Buy" [ref]');
  });

  test("is not part of a control's name, unless the control has no other text", async () => {
    const text = await seen(`<button>Save <span style="opacity:0">Saved</span></button>
      <button>${ICON}<span style="${READERS_ONLY}">Close</span></button>
      <label for=q style="${READERS_ONLY}">Search</label><input id=q>`);
    expect(text).toBe('button "Save" [ref]\nbutton "Close" [ref]\ntextbox "Search" [ref]');
  });

  test('names the icon that it stands for', async () => {
    const text = await seen(`<table><tr><td>Build 7<td>${ICON}<span style="${READERS_ONLY}">Passed</span></table>
      <div role=status style="width:30px;height:30px;border:2px solid"><span style="${READERS_ONLY}">Loading</span></div>`);
    expect(text).toContain('| Build 7 | img "Passed" |');
    expect(await rig.view.showsText('Loading')).toBe(true);
  });
});

describe('controls that a person cannot see', () => {
  test('are kept when they are usable: over a drawing, on hover, or by a screen reader', async () => {
    const text = await seen(`<a href=#main style="position:absolute;left:-999px">Skip to content</a>
      <label><input type=checkbox style="position:absolute;opacity:0"><span>Gift wrap</span></label>
      <label><span style="${READERS_ONLY}"><input type=radio></span>Post</label>
      <p id=main>Report <span style="opacity:0"><button>Delete</button></span></p>
      <div role=button aria-label="Enable accessibility" style="position:absolute;left:-1px;top:-1px;width:1px;height:1px"></div>
      <input name=trap style="position:absolute;left:-999px">`);
    expect(text).toMatchInlineSnapshot(`
      "checkbox "Gift wrap" [ref]
      radio "Post" [ref]
      Report
      button "Delete" [ref] [unseen]
      button "Enable accessibility" [ref] [unseen]
      textbox [ref] [hint=trap] [unseen]"
    `);
  });

  test('a label is shown beside the widget that mirrors its hidden select', async () => {
    const field = (id, label) => `<div><label for=${id}>${label}</label>
      <select id=${id} aria-hidden=true tabindex=-1 style="${READERS_ONLY}"><option>Chile</select>
      <span role=combobox tabindex=0>Choose</span></div>`;
    expect(await seen(field('from', 'Ship from') + field('to', 'Ship to'))).toMatchInlineSnapshot(`
      "Ship from
      combobox [ref] [hint=#1]: Choose
      Ship to
      combobox [ref] [hint=#2]: Choose"
    `);
  });
});

describe('content other than text', () => {
  test('rows of a tree grid have levels, and refs where they can be expanded', async () => {
    const text = await seen(`<table role=treegrid><tr aria-level=1 aria-expanded=true><td>docs
      <tr aria-level=2 aria-expanded=false><td>images<tr aria-level=2><td>index.md</table>
      <div role=tree><div role=treeitem aria-level=3>Leaf</div></div>`);
    expect(text).toMatchInlineSnapshot(`
      "treegrid [ref] [rows=3]
       row [ref] [level=1] [expanded] | docs |
       row [ref] [level=2] [collapsed] | images |
       row [level=2] | index.md |
      tree [ref]
       treeitem "Leaf" [ref] [level=3]"
    `);
  });

  test('shapes with listeners, pictures and canvases are listed, with a hint to take a screenshot', async () => {
    await rig.open(`<svg width=200 height=60><circle cx=30 cy=30 r=9 /><circle cx=60 cy=30 r=9 />
      <rect x=80 width=20 height=20 data-seat=4C /><line x1=110 x2=150 y1=9 y2=9 stroke=red /><path d="M0 0h9v9z"><title>Exit</title></path></svg>
      <img width=120 height=40 src="${PICTURE}"><img width=16 height=16 src="${PICTURE}"><img alt="" width=200 height=200 src="${PICTURE}">
      <div class=map style="height:90px;background:url(&quot;${PICTURE}&quot;)"></div><canvas></canvas>
      <script>for (const shape of document.querySelectorAll('svg > *')) shape.addEventListener('click', () => {})</script>`);
    expect(withoutNumbers(await rig.view.snapshot(rig.viewer()))).toMatchInlineSnapshot(`
      "<untrusted-page>
      img [ref]
       clickable [ref] [hint=circle at 30,30]
       clickable [ref] [hint=circle at 60,30]
       clickable [ref] [hint=seat=4C]
       clickable [ref] [hint=line at 130,9]
       clickable "Exit" [ref]
      img [ref] [hint=#1]
      img [ref] [hint=map]
      canvas [ref]
      </untrusted-page>
      Only browser_take_screenshot tells what a canvas or an unnamed img shows."
    `);
  });

  test('every nameless control has a hint that distinguishes it from its neighbours', async () => {
    const long = 'toolbar-button toolbar-button-small toolbar-button-flat';
    const text =
      await seen(`<p><button class="${long} undo">${ICON}</button><button class="${long} redo">${ICON}</button>
      <p><input type=radio name=size value=s><input type=radio name=size value=m>
      <p><a href=# data-do=up>${ICON}</a><a href=# data-do=down>${ICON}</a>
      <p><input><input><p><i class=trash aria-hidden=true onclick="" style="padding:9px"></i>`);
    expect(text).toMatchInlineSnapshot(`
      "button [ref] [hint=undo]
      button [ref] [hint=redo]
      radio [ref] [hint=s]
      radio [ref] [hint=m]
      link [ref] [hint=do=up]
      link [ref] [hint=do=down]
      textbox [ref] [hint=#1]
      textbox [ref] [hint=#2]
      clickable [ref] [hint=trash]"
    `);
  });

  test('a control takes one line, and a separate control inside it takes another', async () => {
    const text = await rig.open(`<x-tool role=button aria-label=Run>${ICON}</x-tool>
      <x-tool role=button aria-label=Stop aria-disabled=true>${ICON}</x-tool>
      <div role=menuitem><a href=/open style="display:block">Open</a></div>
      <span style="cursor:pointer"><input type=checkbox aria-label=All></span>
      <div role=tab>notes.txt <span class=close onclick="">${ICON}</span></div>
      <script>customElements.define('x-tool', class extends HTMLElement { connectedCallback() {
        const root = this.attachShadow({ mode: 'open' });
        root.innerHTML = '<style>:host { display: inline-flex } i { min-width: 4px }</style><i></i><i><slot></slot></i><i></i>';
        for (const part of root.querySelectorAll('i')) part.addEventListener('click', () => {});
      } })</script>`);
    expect(withoutNumbers(text)).toMatchInlineSnapshot(`
      "button "Run" [ref]
      button "Stop" [ref] [disabled]
      menuitem "Open" [ref]
      checkbox "All" [ref]
      tab "notes.txt" [ref]
       clickable [ref] [hint=close]"
    `);
    expect((await rig.resolve(refOf(text, 'button "Run"'))).name).toBe('Run');
  });
});
