import * as commands from '../../protocol/commands/checks.ts';
import type { Feature } from '../session/feature.ts';
import { expectQuietConsole } from './console.ts';
import { expectCount } from './count.ts';
import { onCheck } from './expect.ts';
import { generateLocator } from './generate-locator.ts';
import { expectUrl } from './url.ts';
import { expectValue } from './value.ts';
import { expectElement, expectList, expectText } from './visibility.ts';

export const checks: Feature = (session) => [
  onCheck(session, commands.checkElement, expectElement),
  onCheck(session, commands.checkText, expectText),
  onCheck(session, commands.checkList, expectList),
  onCheck(session, commands.checkValue, expectValue),
  onCheck(session, commands.checkUrl, expectUrl),
  onCheck(session, commands.checkCount, expectCount),
  onCheck(session, commands.checkConsole, expectQuietConsole, 'browser_console_messages'),
  generateLocator(session),
];
