import { describe } from './describe.ts';
import { otherLabels } from './other-labels.ts';
import { isSecretField } from './secrets.ts';
import { allRoots } from './tree.ts';

const FIELDS = 'input[name], select[name], textarea[name]';
const BUTTONS = 'button, input[type=submit], input[type=image]';

export interface ToolForm {
  /** `action` is the tool that would fill the field by hand. */
  fields: { name: string; label: string; secret: boolean; action: string }[];
  /** What the button that sends it is called, and shows. */
  buttons: string[];
  /** Changes with what the form holds. */
  meaning: string;
}

function actionOn(field: HTMLInputElement): string {
  if (field.localName === 'select') return 'browser_select_option';
  return /^(checkbox|radio)$/.test(field.type) ? 'browser_click' : 'browser_type';
}

/** The form that offers a WebMCP tool of this name. */
export function toolForm(toolName: string): ToolForm | undefined {
  const selector = `form[toolname="${CSS.escape(toolName)}"]`;
  const form = allRoots()
    .map((root) => root.querySelector(selector))
    .find(Boolean);
  if (!form) return undefined;
  // A field named "elements" would hide the form's own list.
  const controls = (kinds: string) =>
    [...(form.getRootNode() as ParentNode).querySelectorAll<HTMLInputElement>(kinds)].filter(
      (one) => one.form === form,
    );
  const button = controls(BUTTONS).find(({ type }) => /^(submit|image)$/.test(type));
  const fields = controls(FIELDS);
  const sample = button ?? fields[0];
  return {
    fields: fields.map((field) => ({
      name: field.name,
      label: describe(field).name || field.name,
      secret: isSecretField(field),
      action: actionOn(field),
    })),
    buttons: button ? [describe(button).name, ...otherLabels(button, false).shown] : [],
    meaning: sample ? String(describe(sample).meaning) : '',
  };
}
