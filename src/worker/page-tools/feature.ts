import { shorten } from '../../base/text.ts';
import { callPageTool, type ListedPageTool, listPageTools } from '../../protocol/commands/page-tools.ts';
import { handleModalPrompt } from '../actions/browser-prompt.ts';
import { excerpt } from '../actions/excerpt.ts';
import { perform } from '../actions/perform.ts';
import type { Feature, SessionDeps } from '../session/feature.ts';
import { pageFactsOf } from '../session/page-facts.ts';
import { callTool, masked } from './call-tool.ts';
import { followPageTools, type PageTool, toolsOf } from './registry.ts';

const LIST_CHARACTERS = 16_000;
const MAX_LISTED = 200;
const MAX_DESCRIPTION_CHARACTERS = 1000;

function hintsOf({ annotations = {}, backendNodeId }: PageTool): ListedPageTool['hints'] {
  if (backendNodeId !== undefined) return [annotations.autosubmit ? 'submits_form' : 'fills_form'];
  return annotations.consequential ? ['consequential'] : annotations.readOnly ? ['read_only'] : [];
}

/** Each tool gets an equal share of what is left, so that one long text does not crowd the others out. */
function listed(session: SessionDeps, tools: PageTool[]): ListedPageTool[] {
  let left = LIST_CHARACTERS;
  return tools.map((tool, index) => {
    const share = Math.floor(left / (tools.length - index));
    const prose = masked(session, tool, tool.description).replace(/\s+/g, ' ');
    const description = shorten(prose, Math.min(MAX_DESCRIPTION_CHARACTERS, Math.floor(share / 2)));
    const schema = tool.inputSchema && masked(session, tool, JSON.stringify(tool.inputSchema));
    const inputSchema = schema && shorten(schema, share - description.length);
    left -= description.length + (inputSchema?.length ?? 0);
    return { name: shorten(tool.label, 400), description, inputSchema, hints: hintsOf(tool) };
  });
}

/** The tools that pages offer by WebMCP, from a script or as a form. */
export const pageTools: Feature = (session) => {
  const { host, views, notices, onTab } = session;
  views.documents().forEach(followPageTools);
  views.onDocument(followPageTools);

  return [
    onTab(listPageTools, { use: 'read', intent: () => ({ sentence: "List the page's tools" }) }, async (_, { tab }) => {
      // A page that has just been loaded again after a sleep reports its tools before it answers this.
      await views.of(tab.page).call('drawn');
      const tools = listed(session, toolsOf(views, tab.page).slice(0, MAX_LISTED));
      return { ...(await pageFactsOf(tab, notices)), tools, stealth: host.spec.stealth };
    }),

    onTab(callPageTool, { use: 'act' }, async ({ name, input, snapshot }, on) => {
      let answer: string | undefined;
      const { steps, ...result } = await perform(session, on, snapshot, async (context) => {
        await handleModalPrompt(context, undefined);
        answer = await callTool(context, name, input);
      });
      const output = answer === undefined ? undefined : { text: excerpt(answer), length: answer.length };
      return { ...result, step: steps[0], output };
    }),
  ];
};
