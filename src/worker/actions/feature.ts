import type { Feature } from '../session/feature.ts';
import { elementActions } from './element-actions.ts';
import { emulation } from './emulation.ts';
import { evaluation } from './evaluation.ts';
import { fileChoosers } from './file-choosers.ts';
import { inspection } from './inspection.ts';
import { mouseActions } from './mouse-actions.ts';
import { navigation } from './navigation.ts';
import { pageActions } from './page-actions.ts';
import { screenshots } from './screenshots.ts';
import { tabActions } from './tab-actions.ts';
import { uploads } from './uploads.ts';

const PARTS: Feature[] = [
  navigation,
  tabActions,
  elementActions,
  mouseActions,
  pageActions,
  emulation,
  fileChoosers,
  uploads,
  evaluation,
  screenshots,
  inspection,
];

export const actions: Feature = async (session) => (await Promise.all(PARTS.map((part) => part(session)))).flat();
