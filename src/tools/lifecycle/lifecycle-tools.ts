import { olderName } from '../unified/older-name.ts';
import { browserControl } from './browser-control.ts';

export const lifecycleTools = [
  browserControl,
  olderName('start_browser', browserControl, 'start'),
  olderName('stop_browser', browserControl, 'stop'),
];
