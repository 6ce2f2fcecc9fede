import { WheelhouseError } from '../../base/errors.ts';
import type { FrameLocator, Locator } from '../../protocol/locator.ts';
import { regExpText, stringLiteral, templateText } from '../../protocol/playwright/literals.ts';
import { locatorCode, rootCode, type Spelling } from '../../protocol/playwright/locator-code.ts';
import { type Routine, splitTemplate } from '../../protocol/routine.ts';
import { PLACEHOLDER } from '../../protocol/secret-placeholder.ts';
import { deviceOf } from './device.ts';
import type { HelperName } from './helpers.ts';

/** Plain text, or the code of a value that is known only when the test runs. */
type Piece = string | { code: string };

function stringCode(pieces: Piece[]): string {
  const [first = ''] = pieces;
  if (pieces.length <= 1) return typeof first === 'string' ? stringLiteral(first) : first.code;
  return `\`${pieces.map((piece) => (typeof piece === 'string' ? templateText(piece) : `\${${piece.code}}`)).join('')}\``;
}

/** Gives each name once: `download`, then `download2`. */
function createNamer(separator = '') {
  const taken = new Set<string>();
  return (wanted: string): string => {
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}${separator}${number}`;
    taken.add(name);
    return name;
  };
}

export type Scope = ReturnType<typeof createScope>;

/** The names in one exported test: its parameters, secrets, pages, variables and helpers. */
export function createScope({ params, steps }: Routine) {
  const names = Object.keys(params);
  const helpers = new Set<HelperName>();
  const variable = createNamer();
  const freeEnvironmentName = createNamer('_');
  /** By the label of their tab. */
  const pages = new Map<string | undefined, string>([[undefined, variable('page')]]);
  /** The environment variable of each placeholder. */
  const secrets = new Map<string, string>();

  /** With a prefix, or a parameter named `user` or `path` would take the shell's value. */
  const environmentName = (prefix: string, name: string) =>
    freeEnvironmentName(`${prefix}_${name}`.replace(/\W/g, '_').toUpperCase());
  const paramVariables = new Map(names.map((name) => [name, environmentName('PARAM', name)]));

  function helper(name: HelperName): string {
    helpers.add(name);
    return name;
  }

  const piecesOf = (text: string): Piece[] =>
    splitTemplate(text, names).map((part) => {
      if (typeof part === 'string') return part;
      const value = part.param.includes('-') ? `params[${stringLiteral(part.param)}]` : `params.${part.param}`;
      return { code: part.encoded ? `encodeURIComponent(${value})` : value };
    });

  function secretPiece(form: string, name: string): Piece {
    const key = `${form}:${name}`;
    const known = secrets.get(key) ?? environmentName(form, name);
    secrets.set(key, known);
    return { code: form === 'totp' ? `${helper('oneTimeCode')}(secrets.${known})` : `secrets.${known}` };
  }

  function withSecrets(piece: Piece): Piece[] {
    if (typeof piece !== 'string') return [piece];
    // Each placeholder splits into its two groups, and the text after it.
    const [start = '', ...rest] = piece.split(PLACEHOLDER);
    const pieces: Piece[] = [start];
    while (rest.length > 0) {
      const [form = '', name = '', after = ''] = rest.splice(0, 3);
      pieces.push(secretPiece(form, name.trim()), after);
    }
    return pieces.filter((each) => each !== '');
  }

  const text = (template: string) => stringCode(piecesOf(template));

  const hasParams = (template: string) => piecesOf(template).some((piece) => typeof piece !== 'string');

  /** A regular expression for the template, between two pieces of regular expression. */
  function regExp(start: string, template: string, end: string, convert: (text: string) => string): string {
    const middle = piecesOf(template).map((piece) =>
      typeof piece === 'string' ? convert(piece) : { code: `${helper('escapeRegExp')}(${piece.code})` },
    );
    const pieces = [start, ...middle, end];
    return hasParams(template) ? `new RegExp(${stringCode(pieces)})` : `/${pieces.join('')}/`;
  }

  const spelling: Spelling = {
    text,
    hasParams,
    wholeText: (template) => regExp('^\\s*', template, '\\s*$', (part) => part.split(' ').map(regExpText).join('\\s*')),
    // `hasText` would see the cells as one text, in which a number runs on into the next.
    rowWith: (template, page) => `has: ${page}.getByText(${helper('words')}(${text(template)}))`,
    column: (template) => `${helper('column')}(${text(template)})`,
    words: (template) => `${helper('words')}(${text(template)})`,
  };

  function page(tab: string | undefined): string {
    const known = pages.get(tab);
    if (known) return known;
    throw new WheelhouseError('failed_precondition', 'It is done in a tab that no earlier step opens.', {
      next: 'Save the routine again, from the step that opened that tab.',
    });
  }

  return {
    device: deviceOf(steps),
    usesFrames: steps.some(({ locator, options }) => locator?.frames ?? options?.frames),
    helpers,
    secrets,
    paramVariables,
    helper,
    variable,
    page,
    text,
    /** Only what is typed may name a secret. Anywhere else, the same letters are a page's text. */
    typedText: (template: string) => stringCode(piecesOf(template).flatMap(withSecrets)),
    savedValue: (value: string) => stringCode(withSecrets(value)),
    list: (templates: string[]) => `[${templates.map(text).join(', ')}]`,
    hasParams,
    withDefaults: (template: string) =>
      splitTemplate(template, names)
        .map((part) => (typeof part === 'string' ? part : (params[part.param]?.default ?? '')))
        .join(''),
    locator: (tab: string | undefined, locator: Locator) => locatorCode(locator, page(tab), spelling),
    root: (tab: string | undefined, frames: FrameLocator[] | undefined) => rootCode(frames, page(tab)),

    addPage(tab: string | undefined): string {
      const name = variable('page');
      pages.set(tab, name);
      return name;
    },

    /** In the template, `*` is any text. */
    wildcards: (start: string, template: string, end: string) =>
      regExp(start, template, end, (part) => part.split(/\*+/).map(regExpText).join('.*')),
  };
}
