import { stringLiteral } from '../../protocol/playwright/literals.ts';
import type { Routine } from '../../protocol/routine.ts';
import { HELPERS, type HelperName, importLines } from './helpers.ts';
import { createScope, type Scope } from './scope.ts';
import { testBody } from './test-body.ts';

/** Playwright's own limit for a test. */
const DEFAULT_TIMEOUT_MS = 30_000;
const MS_PER_STEP = 2000;

const indented = (lines: string[]) => lines.map((line) => line && `  ${line}`);
const objectLines = (name: string, properties: string[]) =>
  properties.length > 0 ? [`const ${name} = {`, ...indented(properties), '};'] : [];

function inputLines({ params }: Routine, scope: Scope): string[] {
  // CI systems give a secret that is not set as an empty text.
  const required = (variable: string) => `process.env.${variable} || ${scope.helper('missing')}('${variable}')`;
  const paramLines = [...scope.paramVariables].map(([name, variable]) => {
    const saved = params[name]?.default;
    const value = saved === undefined ? required(variable) : `process.env.${variable} ?? ${scope.savedValue(saved)}`;
    return `${name.includes('-') ? stringLiteral(name) : name}: ${value},`;
  });
  const secretLines = [...scope.secrets.values()].map((variable) => `${variable}: ${required(variable)},`);
  return [...objectLines('secrets', secretLines), ...objectLines('params', paramLines)];
}

function timeoutLines({ steps }: Routine): string[] {
  const needed = steps.reduce((ms, { options }) => ms + MS_PER_STEP + Math.round((options?.seconds ?? 0) * 1000), 0);
  return needed > DEFAULT_TIMEOUT_MS ? [`test.setTimeout(${needed});`] : [];
}

function filesTable(files: ReadonlyMap<string, Buffer>): string {
  const entries = [...files].map(([name, bytes]) => `  [${stringLiteral(name)}, '${bytes.toString('base64')}'],\n`);
  return `/** The files that the routine uploads, in base64. */\nconst FILES = new Map<string, string>([\n${entries.join('')}]);`;
}

/** The names of the stored files that a run with the saved values uploads. */
export function uploadedFiles(routine: Routine): string[] {
  const { withDefaults } = createScope(routine);
  const uploads = routine.steps.filter(({ action }) => action === 'upload' || action === 'drop');
  return [...new Set(uploads.flatMap(({ value = [] }) => value).map(withDefaults))];
}

/** A routine as a file for @playwright/test. `files` are written into it; it looks for any other beside itself. */
export function toPlaywrightTest(routine: Routine, files: ReadonlyMap<string, Buffer> = new Map()): string {
  const scope = createScope(routine);
  const statements = testBody(routine, scope);
  const setUp = [
    ...timeoutLines(routine),
    ...inputLines(routine, scope),
    ...(routine.steps.some(({ locator }) => locator?.shadow)
      ? [`await context.addInitScript(${scope.helper('openShadowRoots')});`]
      : []),
    ...(scope.helpers.has('watchRequests') ? ['const requestsAnswered = watchRequests(context);'] : []),
  ];
  const body = [...setUp, ...(setUp.length > 0 ? [''] : []), ...statements];
  const uses = (name: string) => body.some((line) => new RegExp(`\\b${name}[.(),]`).test(line));
  const title = [routine.name, routine.description].filter(Boolean).join(': ');
  const helpers = (Object.keys(HELPERS) as HelperName[]).filter((name) => scope.helpers.has(name));
  const sections = [
    [
      '// Exported from a Wheelhouse routine. Run it with `npx playwright test`.',
      ...importLines(helpers, [...(scope.device ? ['devices'] : []), ...(uses('expect') ? ['expect'] : [])]),
    ].join('\n'),
    ...(scope.device
      ? [`test.use({ ...devices[${stringLiteral(scope.device.name)}], defaultBrowserType: 'chromium' });`]
      : []),
    [
      `test(${stringLiteral(title)}, async ({ page${uses('context') ? ', context' : ''} }) => {`,
      ...indented(body),
      '});',
    ].join('\n'),
    ...helpers.map((name) => HELPERS[name].code),
    ...(scope.helpers.has('file') ? [filesTable(files)] : []),
  ];
  return `${sections.join('\n\n')}\n`;
}
