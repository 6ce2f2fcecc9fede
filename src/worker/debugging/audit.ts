import { readFile } from 'node:fs/promises';
import type { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { nearest, shorten } from '../../base/text.ts';
import { within } from '../../base/waiting.ts';
import { type auditAccessibility, type Finding, IMPACTS } from '../../protocol/commands/debugging.ts';
import type { ActionContext } from '../actions/action-context.ts';
import { findTarget } from '../actions/targets.ts';
import { stage } from '../files/staging.ts';
import { requireShown } from '../guard/read-rules.ts';
import { addressOf, ask, type PageDocument, type PageElement, retryOnNavigation } from '../view/documents.ts';
import type { api } from '../walker/api.ts';
import { whileInspecting } from './inspecting.ts';
import { askEach, nameElements } from './named-elements.ts';

type Params = z.output<typeof auditAccessibility.params>;
type Result = z.input<typeof auditAccessibility.result>;
type Scope = Parameters<typeof api.auditDocument>[1];
type Options = Parameters<typeof api.auditDocument>[2];
type Partials = Parameters<typeof api.finishAudit>[0];
type Results = Awaited<ReturnType<typeof api.finishAudit>>['violations'];

const MAX_FRAMES = 30;
const FRAME_ANSWER_MS = 15_000;
const MAX_ELEMENTS_IN_FILE = 1000;

/** axe yields between rules by a timer, and none fires in a frame that is sandboxed without scripts. */
const SET_TIMEOUT = `matchMedia('(scripting: none)').matches
  ? (work, ms) => void (ms || Promise.resolve().then(work))
  : setTimeout`;

async function loadAxe(document: PageDocument) {
  const loaded = await ask(document, 'prepareAudit');
  if (loaded) return loaded;
  const source = await readFile(new URL('axe.min.js', import.meta.url), 'utf8');
  // An element's id makes a global of that name, and axe looks for `module` and `define`.
  const expression = `((setTimeout, module, define) => {${source}\n})(${SET_TIMEOUT})`;
  await document.cdp.send('Runtime.evaluate', { expression, uniqueContextId: document.uniqueId }).catch(() => {});
  const prepared = await ask(document, 'prepareAudit');
  if (prepared) return prepared;
  throw new WheelhouseError('failed_precondition', 'axe-core could not start in this page.', {
    next: 'Audit a page that is HTML.',
  });
}

function optionsFor(wanted: string[], rules: { id: string; tags: string[] }[]): Options {
  // With `preload`, axe would fetch style sheets and media.
  const options = { preload: false };
  if (wanted.length === 0) return options;
  const names = rules.flatMap(({ id, tags }) => [id, ...tags]);
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const meant = nearest(unknown, names);
    throw new WheelhouseError('invalid_argument', `axe-core has no rule or tag ${JSON.stringify(unknown)}.`, {
      next: `${meant ? `Did you mean ${meant}? ` : ''}Give ids such as color-contrast, or tags such as wcag2aa.`,
    });
  }
  // As in axe's own choice by tag, a rule of these kinds runs only if it or its kind is named, or its tag has no others.
  const isOptIn = (tag: string) => /^(experimental|deprecated)$/.test(tag) && !wanted.includes(tag);
  const chosen = wanted.flatMap((name) => {
    const named = rules.filter(({ id, tags }) => id === name || tags.includes(name));
    const usual = named.filter(({ id, tags }) => id === name || !tags.some(isOptIn));
    return usual.length > 0 ? usual : named;
  });
  return { ...options, runOnly: { type: 'rule', values: [...new Set(chosen.map(({ id }) => id))] } };
}

/** Each document is audited by itself, so frames need not share an origin or allow scripts. */
async function auditFrames({ view }: ActionContext, top: PageDocument, scope: Scope, options: Options) {
  const documents = new Map<number, PageDocument>();
  const skipped: PageElement[] = [];
  let frameCount = 0;

  async function inDocument(document: PageDocument, scope: Scope): Promise<Partials> {
    await requireShown(addressOf(document));
    await loadAxe(document);
    const { partial, frames } = await ask(document, 'auditDocument', document.key, scope, options);
    documents.set(document.key, document);
    const inner = frames.map(({ id, context }) => (id === null ? [null] : inFrame({ document, id }, context)));
    return [partial, ...(await Promise.all(inner)).flat()];
  }

  async function inFrame(frame: PageElement, scope: Scope): Promise<Partials> {
    async function run(): Promise<Partials | undefined> {
      const document = ++frameCount <= MAX_FRAMES ? await view.inside(frame) : undefined;
      return document && !document.url.startsWith('chrome') ? inDocument(document, scope) : undefined;
    }
    const partials = await within(run(), FRAME_ANSWER_MS, () => new Error('No answer')).catch(() => undefined);
    if (!partials) skipped.push(frame);
    return partials ?? [null];
  }

  return { partials: await inDocument(top, scope), documents, skipped };
}

async function withRefs(context: ActionContext, documents: Map<number, PageDocument>, results: Results, max: number) {
  const nodes = results.flatMap(({ rule, nodes }) =>
    nodes.slice(0, max).flatMap(({ element, problem }) => {
      const [key = 0, index = 0] = element.split(':').map(Number);
      const document = documents.get(key);
      return document ? [{ rule, document, index, problem }] : [];
    }),
  );
  const ids = await askEach(nodes, (document, own) =>
    ask(
      document,
      'auditedElements',
      own.map(({ index }) => index),
    ),
  );
  const found = nodes.flatMap((node) => (ids.has(node) ? [{ ...node, id: ids.get(node) ?? 0 }] : []));
  const named = [...(await nameElements(context, found))];
  const { mask } = context.session.host.masker;
  return results
    .map(
      ({ nodes, ...finding }): Finding => ({
        ...finding,
        total: nodes.length,
        elements: named
          .filter(([{ rule }]) => rule === finding.rule)
          .map(([{ problem }, element]) => ({ ...element, problem: shorten(mask(problem), 300) })),
      }),
    )
    .sort((one, other) => IMPACTS.indexOf(one.impact) - IMPACTS.indexOf(other.impact) || other.total - one.total);
}

async function auditOnce(context: ActionContext, { target: query, rules, elementsPerRule, toFile }: Params) {
  const { view, session } = context;
  const root = query === undefined ? undefined : (await findTarget(context, query)).element;
  // A walk is what finds closed shadow roots.
  const { top } = await view.capture({ root, extent: 'whole', probeAgain: true });
  const axe = await loadAxe(top);
  const options = optionsFor(rules, axe.rules);
  const auditing = auditFrames(context, top, root?.id ?? null, options);
  const { partials, documents, skipped } = await whileInspecting(context, auditing);
  const results = await ask(top, 'finishAudit', partials, options);
  const max = toFile ? MAX_ELEMENTS_IN_FILE : elementsPerRule;
  const report = {
    version: axe.version,
    violations: await withRefs(context, documents, results.violations, max),
    // This one only asks whether axe is in each frame.
    undecided: await withRefs(
      context,
      documents,
      results.undecided.filter(({ rule }) => rule !== 'frame-tested'),
      max,
    ),
    passedRules: results.passedRules,
    skippedFrames: [...(await nameElements(context, skipped)).values()],
  };
  const cut = (findings: Finding[]) =>
    findings.map((finding) => ({ ...finding, elements: finding.elements.slice(0, elementsPerRule) }));
  return {
    ...report,
    violations: cut(report.violations),
    undecided: cut(report.undecided),
    staged: toFile ? await stage(session.host.spec, JSON.stringify(report, null, 2)) : undefined,
  };
}

export const audit = (context: ActionContext, params: Params): Promise<Result> =>
  retryOnNavigation(() => auditOnce(context, params));
