import { vi } from 'vitest';

/** The codes that tell an agent to try again once the browser is back, as MCP and the API write them. */
const PASSING_FAULT = /(^Error |"error_code":")(unavailable|outcome_unknown|timeout)\b/;

/** Repeats a call while its browser recovers from a fault, and gives the first other reply's text, good or bad. */
export async function onceRecovered(textOfCall, timeout = 100_000) {
  let text;
  const hasRecovered = async () => {
    text = await textOfCall();
    return !PASSING_FAULT.test(text);
  };
  await vi.waitUntil(hasRecovered, { timeout }).catch((cause) => {
    throw new Error(`The browser did not recover. Its last reply was:\n${text}`, { cause });
  });
  return text;
}
