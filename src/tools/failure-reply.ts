import type { ErrorCode, WheelhouseError } from '../base/errors.ts';
import { toFailure } from '../protocol/failure.ts';

const pascalCase = (code: ErrorCode) => code.replace(/(?:^|_)([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** A failure for tools that reply with JSON, and for the API. */
export function failureJson(error: WheelhouseError): Record<string, unknown> {
  const { error: name, current_url, page_title, dom_snapshot, ...details } = error.details;
  return {
    success: false,
    error: name ?? pascalCase(error.code),
    ...toFailure(error),
    details,
    context: { current_url, page_title, dom_snapshot },
  };
}

/** A failure for tools that reply with prose: the code, what happened, what to do, and where the page stands. */
export function failureText({ code, message, next, details }: WheelhouseError): string {
  const { current_url: url, page_title: title, dom_snapshot: snapshot, notices } = details;
  return [
    `Error ${code}: ${message}`,
    next && `Next: ${next}`,
    url && `Page: ${url}${title ? ` ${JSON.stringify(title)}` : ''}`,
    ...(Array.isArray(notices) ? notices : []),
    snapshot,
  ]
    .filter(Boolean)
    .join('\n');
}
