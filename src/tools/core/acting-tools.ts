import type { Tool } from '../tool.ts';
import { visionTools } from '../vision/vision-tools.ts';
import { defineBatchTool } from './batch.ts';
import { drop, fileUpload, fillForm, pressKey, selectOption, type } from './entering.ts';
import { evaluate, takeScreenshot } from './inspecting.ts';
import { emulateMedia, handleDialog, navigate, navigateBack, resize, waitFor } from './page-tools.ts';
import { click, drag, hover, scroll } from './pointing.ts';
import { close, tabs } from './tabs.ts';

const SINGLE_STEPS: readonly Tool[] = [
  navigate,
  navigateBack,
  click,
  type,
  fillForm,
  selectOption,
  pressKey,
  hover,
  scroll,
  drag,
  drop,
  fileUpload,
  waitFor,
  handleDialog,
  takeScreenshot,
  evaluate,
  tabs,
  resize,
  emulateMedia,
  close,
];

export const actingTools: readonly Tool[] = [...SINGLE_STEPS, defineBatchTool([...SINGLE_STEPS, ...visionTools])];
