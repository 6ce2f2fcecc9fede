import { z } from 'zod';
import { counted } from '../../base/counted.ts';
import { escapePageText, fenceEscaped } from '../../base/untrusted.ts';
import { auditAccessibility, type Finding } from '../../protocol/commands/debugging.ts';
import { FILE_SERVICES, requireMaySave, saveFile } from '../files/save-file.ts';
import { TAB_ARGUMENTS, targetSchema } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';
import { elementLabel } from './element-label.ts';

const ELEMENTS_PER_RULE = 3;
/** Shared among the rules that a caller names. */
const ELEMENTS_WHEN_NAMED = 40;

const oneLine = (text: string) => escapePageText(text).replace(/\s+/g, ' ');

/** axe's sentence on contrast is long, and a page often has many. */
const shortProblem = (problem: string) =>
  problem.replace(
    /^Element has insufficient color contrast of ([\d.]+) \(foreground color: (\S+), background color: (\S+),.* ratio of ([\d.]+):1$/,
    '$2 on $3 is $1:1, needs $4:1',
  );

function findingLines({ rule, impact, help, total, elements }: Finding): string[] {
  const problems = elements.map(({ problem }) => oneLine(shortProblem(problem)));
  const lines = elements.map((element, index) => {
    const problem = problems[index] === problems[index - 1] ? '' : problems[index];
    return `  ${elementLabel(element)}${problem ? `: ${problem}` : ''}`;
  });
  const more = total > elements.length ? [`  … ${total - elements.length} more`] : [];
  return [`${rule} (${impact}): ${oneLine(help)}`, ...lines, ...more];
}

export const accessibilityAudit = defineTool({
  name: 'browser_accessibility_audit',
  description: 'Check the page or `target` with axe-core, frames included. Lists what fails, with refs.',
  input: {
    target: targetSchema.optional(),
    rules: z
      .array(z.string().min(1).max(80))
      .max(150)
      .optional()
      .describe('Only these rule ids or tags, such as color-contrast or wcag2aa'),
    filename: z.string().min(1).max(1000).optional().describe('Save every finding as JSON'),
    ...TAB_ARGUMENTS,
  },
  access: { effect: 'read', services: FILE_SERVICES },
  policy: { checks: 'target', intent: () => ({ sentence: 'Audit accessibility' }) },
  audit: { arguments: ['target', 'filename'] },
  async run({ target, rules = [], filename }, context) {
    if (filename) requireMaySave(context);
    const params = { target, rules, elementsPerRule: ELEMENTS_WHEN_NAMED, toFile: filename !== undefined };
    const { staged, ...report } = await context.send(auditAccessibility, {
      ...params,
      ...(rules.length === 0 && { elementsPerRule: ELEMENTS_PER_RULE }),
    });
    const { version, violations, undecided, passedRules, skippedFrames } = report;
    const saved = staged && filename ? await saveFile(context, filename, staged) : undefined;

    const named = undecided.filter(({ rule }) => rules.includes(rule));
    const room = Math.max(ELEMENTS_PER_RULE, Math.floor(ELEMENTS_WHEN_NAMED / (violations.length + named.length)));
    const linesOf = (finding: Finding) => findingLines({ ...finding, elements: finding.elements.slice(0, room) });
    const open = undecided.filter((each) => !named.includes(each)).map(({ rule, total }) => `${rule} (${total})`);
    const details = [
      ...violations.flatMap(linesOf),
      ...(named.length > 0 ? ['To check by eye:', ...named.flatMap(linesOf)] : []),
      ...skippedFrames.map((frame) => `Not audited: ${elementLabel(frame)}`),
    ];
    const places = violations.reduce((sum, { total }) => sum + total, 0);
    const failing = places > 0 ? `${counted(violations.length, 'rule')} failed in ${counted(places, 'place')}` : '';
    const isCut = violations.some(({ total, elements }) => total > Math.min(room, elements.length));
    const lines = [
      `axe-core ${version}: ${failing || 'no rule failed'}, ${passedRules} passed.`,
      details.length > 0 && fenceEscaped(details.join('\n')),
      open.length > 0 && `It could not decide: ${open.join(', ')}.`,
      saved?.line ?? ((isCut || open.length > 0) && 'Name a rule in `rules` for more of it; `filename` saves all.'),
    ];
    return { text: lines.filter(Boolean).join('\n'), data: { ...report, file: saved?.file } };
  },
});
