import { conditions } from './conditions.ts';
import { initScripts } from './init-scripts.ts';
import { selfSigned } from './self-signed.ts';

export const emulationFeatures = [conditions, initScripts, selfSigned];
