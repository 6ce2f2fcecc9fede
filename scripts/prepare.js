// npm runs this before it packs the project, which it also does to install from a git address.
import { installAndBuild } from './setup/set-up.js';

installAndBuild();
