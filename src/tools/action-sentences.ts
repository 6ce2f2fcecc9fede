// The words of an action's reply, made from the worker's facts. Whatever came from the page is quoted or defused here.

import { counted } from '../base/counted.ts';
import { shorten } from '../base/text.ts';
import { escapePageText, quote } from '../base/untrusted.ts';
import type { ActionFact, ElementName, HeldText, Place, SideEffect } from '../protocol/action-facts.ts';
import { describeDialog } from '../protocol/commands/page-facts.ts';
import { overflowLine } from './overflow-sentences.ts';

type Of<Kind, Fact = ActionFact | SideEffect> = Extract<Fact, { kind: Kind }>;

const MAX_FAILURES_NAMED = 2;
const MAX_CLASSES = 3;
const EDGES = { down: 'bottom', bottom: 'bottom', up: 'top', top: 'top', left: 'left edge', right: 'right edge' };

const label = ({ role, name }: ElementName) => (name ? `${role} ${quote(name)}` : role);
const coordinates = ({ x, y }: { x: number; y: number }) => `${x},${y}`;
const place = ({ target, point }: Place) =>
  [target && label(target), point && coordinates(point)].filter(Boolean).join(' at ');
const held = (text: HeldText) => (typeof text === 'string' ? quote(text) : `${text.characters} characters`);
const quoted = (texts: string[], max = 1000) => texts.map((text) => quote(shorten(text, max))).join(', ');

function clicked({ button = 'left', count, holdMs, tap, ...fact }: Of<'clicked'>): string {
  const verbs = { left: count === 2 ? 'Double-clicked' : 'Clicked', right: 'Right-clicked', middle: 'Middle-clicked' };
  const verb = tap ? (count === 2 ? 'Double-tapped' : 'Tapped') : verbs[button];
  return `${verb} ${place(fact.place)}${holdMs ? `, held for ${holdMs} ms` : ''}.`;
}

function resized({ width, height, device, left, needsReload }: Of<'resized'>): string {
  const size = `${width}x${height}`;
  const start = device
    ? `The tab emulates ${device.name}: ${size}, pixel ratio ${device.pixelRatio}${device.touch ? ', touch' : ''}.`
    : `The viewport is ${size}${left ? `, and no longer that of ${left}` : ''}.`;
  return needsReload ? `${start} Reload for the site to see the user agent.` : start;
}

function typed({ target, replaced, enter }: Of<'typed'>): string {
  const line = replaced?.line ? `line ${replaced.line} of ` : '';
  const start = replaced ? `Replaced that text in ${line}${label(target)}` : `Typed into ${label(target)}`;
  if (enter === 'field_gone') return `${start}. The field was then gone, so Enter was not pressed.`;
  return `${start}${enter ? ' and pressed Enter' : ''}.`;
}

function scrolled({ target, direction, moved, position, end }: Of<'scrolled'>): string {
  const what = target ? label(target) : 'the page';
  if (end <= 0) return `Nothing scrolls that way in ${what}. For a pane or a frame, give an element in it as target.`;
  if (moved === 0) return `Nothing moved: ${what} is at its ${EDGES[direction]} already.`;
  const atEdge = position <= 0 || position >= end - 1;
  return `Scrolled ${what} to ${atEdge ? `its ${EDGES[direction]}` : `${position} of ${end} px`}.`;
}

function uploaded({ target, files }: Of<'uploaded'>): string {
  if (files.length === 0) return target ? `Emptied ${label(target)}.` : 'Cancelled the file chooser.';
  return `Gave ${target ? label(target) : 'the page'} ${quoted(files)}.`;
}

const selected = (text: string) =>
  `Selected ${quote(text.length > 160 ? `${shorten(text, 100)}${text.slice(-60)}` : text)}.`;

const PAGE_TOOL_STATES = {
  answered: '',
  filled: ' Its form is filled but not sent: check it, then click its button.',
  running: ' It has yet to answer; a later reply will say when it does.',
  page_left: ' The page was left before it answered.',
};

function sentenceOf(fact: ActionFact): string {
  switch (fact.kind) {
    case 'clicked':
      return clicked(fact);
    case 'activated':
      return `Activated ${label(fact.target)} as a screen reader does, since no mouse can reach it.`;
    case 'press_answered':
      return `${fact.tap ? 'Touched' : 'Pressed the mouse on'} ${label(fact.target)}${fact.holdMs ? ` for ${fact.holdMs} ms` : ''}. The page reacted to that, so the release fell elsewhere.`;
    case 'checked_state':
      return `It is ${fact.changed ? 'now' : 'still'} ${fact.checked ? '' : 'un'}checked.`;
    case 'hovering':
      return `Hovering over ${place(fact.place)}.`;
    case 'mouse_moved':
      return `Moved the mouse to ${place(fact.place)}.`;
    case 'mouse_button':
      return `The ${fact.button} button is ${fact.down ? 'down' : 'up'} on ${place(fact.place)}.`;
    case 'wheel_turned':
      return `Turned the wheel by ${coordinates(fact.by)} at ${coordinates(fact.at)}.`;
    case 'dragged':
      return `Dragged ${place(fact.from)} to ${place(fact.to)}.`;
    case 'drag_broken_off':
      return 'The drag was broken off.';
    case 'drag_not_begun':
      return 'It is marked draggable, but the browser began no drag of it, so the page got only mouse events.';
    case 'text_selected':
      return selected(fact.text);
    case 'began':
      return `Began to ${fact.action === 'type' ? 'type into' : 'choose in'} ${label(fact.target)}; check what it holds.`;
    case 'typed':
      return typed(fact);
    case 'takes_only_keys':
      return 'It takes only keys, so the text that it showed was not replaced.';
    case 'focus_moved':
      return `The page moved the focus on to ${label(fact.to)}.${fact.together === undefined ? '' : ` Together the fields hold ${held(fact.together)}.`}`;
    case 'not_read_back':
      return fact.because === 'gone'
        ? 'The field was then gone, so it was not read back.'
        : 'Its text cannot be read back: check it with a screenshot.';
    case 'text_changed':
      return `The page changed the text: ${label(fact.target)} holds ${held(fact.held)}.`;
    case 'value_reset':
      return `The page then set ${label(fact.target)} to ${held(fact.held)}.`;
    case 'key_pressed':
      return `Pressed ${fact.key}${fact.target ? ` in ${label(fact.target)}` : ''}.`;
    case 'chose':
      return `Chose ${quoted(fact.labels, 80) || 'nothing'} in ${label(fact.target)}.`;
    case 'choice_not_shown':
      return `Afterwards ${label(fact.target)} shows ${quoted(fact.shown, 80) || 'nothing'}.`;
    case 'slider_stopped':
      return `${label(fact.target)} stopped at ${fact.at}.`;
    case 'filled':
      return `Filled ${counted(fact.count, 'field')}${fact.of ? ` of ${fact.of} and began the next; no later field is filled` : ''}.`;
    case 'fields_gone':
      return `No longer on the page, and so not read back: ${fact.targets.map(label).join(', ')}.`;
    case 'scrolled':
      return scrolled(fact);
    case 'scrolled_into_view':
      return `Scrolled ${label(fact.target)} into view.`;
    case 'waited':
      return `Waited ${Math.round(fact.ms / 100) / 10} s${fact.cutShort ? ', the most for one call' : ''}.`;
    case 'text_awaited':
      return `${quoted([fact.text], 200)} is ${fact.shown ? 'on the page' : 'gone'}.`;
    case 'dialog_answered':
      return `${fact.accepted ? 'Accepted' : 'Dismissed'} the ${fact.type} dialog.`;
    case 'prompt_answered':
      return fact.button === undefined ? 'Dismissed the prompt.' : `Chose ${quote(fact.button)} in the prompt.`;
    case 'credentials_given':
      return `Gave the credentials to ${fact.origin}.${fact.reloaded ? '' : ' Repeat what needed them.'}`;
    case 'resized':
      return resized(fact);
    case 'media_set': {
      const set = Object.entries(fact.features).map(([name, value]) => `${name} ${value ?? 'as the browser has it'}`);
      return set.length > 0 ? `Set ${set.join(', ')}.` : 'No feature was given, so none changed.';
    }
    case 'uploaded':
      return uploaded(fact);
    case 'dropped':
      return `Dropped ${quoted(fact.items)} on ${label(fact.target)}.`;
    case 'page_tool_called':
      return `Called the page's tool ${quote(fact.name)}.${PAGE_TOOL_STATES[fact.state]}`;
    case 'script_unfinished':
      return fact.pageLeft
        ? 'The page was left before the script gave a value.'
        : 'The script began, and has given no value.';
    case 'no_page':
      return fact.isDownload
        ? 'The address is a download; the tab keeps its page.'
        : 'The address gave no page; the tab keeps its own.';
    case 'tab_opened':
      return `Opened tab ${fact.tab}.`;
    case 'tab_selected':
      return `Switched to tab ${fact.tab}.`;
    case 'tab_closed':
      return `Tab ${fact.tab} then closed.`;
  }
}

/** The first line of a reply. */
export const describeAction = (facts: ActionFact[]) => facts.map(sentenceOf).join(' ');

function lookSentences({ target, others, canvas, ...look }: Of<'look_changed'>) {
  const classes = [
    target?.added.length && `gained class ${quoted(target.added.slice(0, MAX_CLASSES), 40)}`,
    target?.removed.length && `lost class ${quoted(target.removed.slice(0, MAX_CLASSES), 40)}`,
  ].filter(Boolean);
  return [
    target && `It looks different now${classes.length > 0 ? ` (${classes.join('; ')})` : ''}.`,
    others.length > 0 && `The class, style or picture of ${others.map(escapePageText).join(', ')} changed.`,
    canvas === 'changed' && 'The picture on a canvas changed; a screenshot shows it.',
    canvas === 'unreadable' && 'No text or control changed. Only a screenshot shows whether the canvas did.',
    look.selected && selected(look.selected),
    look.scrolled && 'The page scrolled.',
  ].filter(Boolean);
}

function failureLine(all: string[], noun: string, tool: string): string {
  const distinct = [...new Set(all)];
  const more = distinct.length > MAX_FAILURES_NAMED ? ` ${tool} has the rest.` : '';
  return all.length > 0
    ? `${counted(all.length, noun)}: ${distinct.slice(0, MAX_FAILURES_NAMED).join('; ')}.${more}`
    : '';
}

/** The lines for an action's side effects, around the `notices` that no call asked for. `tabId` is the reply's tab. */
export function noticeLines({ effects, notices, tabId }: { effects: SideEffect[]; notices: string[]; tabId: string }) {
  const all = <Kind extends SideEffect['kind']>(kind: Kind) =>
    effects.filter((effect): effect is Of<Kind, SideEffect> => effect.kind === kind);
  const requests = all('request_failed').map(({ method, address, reason }) => `${method} ${address} (${reason})`);
  const errors = all('uncaught_error').map(({ message }) => quote(message));
  return [
    [...new Set(all('look_changed').flatMap(lookSentences))].join(' '),
    failureLine(requests, 'failed request', 'browser_network_requests'),
    failureLine(errors, 'uncaught error', 'browser_console_messages'),
    ...notices,
    ...effects.map((effect) => overflowLine(effect) ?? ''),
    ...all('page_not_shown').map(({ reason }) => `Not shown: ${reason}`),
    ...all('new_tab').map(
      ({ tab, url, title }) => `New tab ${tab}: ${url} ${quote(title)}. Work in it with tab_id, or select it.`,
    ),
    ...all('file_chooser_open').map(() => 'A file chooser is open. Answer it with browser_file_upload.'),
    ...all('dialog_open').map(({ dialog }) => {
      const where = dialog.tab_id === tabId ? 'The page' : `Tab ${dialog.tab_id}`;
      return `${where} shows ${describeDialog(dialog)}. Answer it with browser_handle_dialog.`;
    }),
  ].filter(Boolean);
}
