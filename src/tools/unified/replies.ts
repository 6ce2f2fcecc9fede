import type { ActionResult } from '../../protocol/commands/actions.ts';
import { actionData } from '../page-reply.ts';
import type { ToolResult } from '../tool.ts';

export const success = (fields: Record<string, unknown>): ToolResult => ({ json: { success: true, ...fields } });

export const actionJson = (result: ActionResult) => success(actionData(result));
