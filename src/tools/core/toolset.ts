import { browserFiles } from '../files/files-tool.ts';
import { browserRoutine } from '../routines/routine-tool.ts';
import { defineToolset } from '../tool.ts';
import { askHuman } from './ask-human.ts';
import { batch } from './batch.ts';
import { browserControl } from './browser-control.ts';
import { click } from './click.ts';
import { drag } from './drag.ts';
import { emulateMedia } from './emulate-media.ts';
import { evaluate } from './evaluate.ts';
import { fillForm } from './fill-form.ts';
import { find } from './find.ts';
import { handleDialog } from './handle-dialog.ts';
import { hover } from './hover.ts';
import { consoleMessages, networkRequest, networkRequests } from './logs.ts';
import { navigate, navigateBack } from './navigate.ts';
import { pageTool } from './page-tool.ts';
import { pressKey } from './press-key.ts';
import { read } from './read.ts';
import { resize } from './resize.ts';
import { takeScreenshot } from './screenshot.ts';
import { scroll } from './scroll.ts';
import { selectOption } from './select-option.ts';
import { snapshot } from './snapshot.ts';
import { close, tabs } from './tabs.ts';
import { type } from './type.ts';
import { drop, fileUpload } from './upload.ts';
import { waitFor } from './wait-for.ts';

export const core = defineToolset({
  name: 'core',
  description: 'Browse, read and fill in',
  grantedByDefault: true,
  capabilities: ['browsers', 'lifecycle', 'screens', 'files', 'routines'],
  tools: [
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
    pageTool,
    tabs,
    resize,
    emulateMedia,
    close,
    batch,
    snapshot,
    find,
    read,
    browserControl,
    askHuman,
    consoleMessages,
    networkRequests,
    networkRequest,
    browserFiles,
    browserRoutine,
  ],
});
