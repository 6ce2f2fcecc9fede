import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { addCommand, type CommonOptions, print } from './command.ts';
import { SKILL } from './skill-text.ts';

/** Claude Code reads the first. Codex, Gemini CLI, Cursor and Copilot read the second. */
const SKILL_FOLDERS = ['.claude/skills', '.agents/skills'];

interface SkillOptions extends CommonOptions {
  install?: boolean | string;
  global?: boolean;
}

export function addSkill(program: Command): void {
  addCommand(program, {
    usage: 'skill',
    description: 'print or install the skill that teaches a coding agent the shell commands',
    example: 'skill --install',
    json: true,
  })
    .option('--install [folder]', `write it into a folder of skills (default: ${SKILL_FOLDERS.join(' and ')})`)
    .option('--global', 'install it in your home folder, for every project')
    .action((options: SkillOptions) => {
      const { install, global } = options;
      if (!install && !global) return print(options, { text: SKILL }, SKILL.trimEnd().split('\n'));
      const folders = typeof install === 'string' ? [install] : SKILL_FOLDERS;
      const files = folders.map((folder) => {
        const own = resolve(global ? homedir() : '.', folder, 'wheelhouse');
        mkdirSync(own, { recursive: true });
        writeFileSync(join(own, 'SKILL.md'), SKILL);
        return join(own, 'SKILL.md');
      });
      print(
        options,
        { files },
        files.map((path) => `Wrote ${path}`),
      );
    });
}
