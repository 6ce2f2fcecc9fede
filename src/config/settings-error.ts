import { WheelhouseError } from '../base/errors.ts';

export function settingsError(problems: string[]): WheelhouseError {
  return new WheelhouseError('invalid_argument', problems.join('\n'), {
    next: `Correct ${problems.length > 1 ? 'these' : 'this'} and try again. docs/settings.md lists every setting.`,
  });
}
