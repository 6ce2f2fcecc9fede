/** The value that the text spells as JSON, or else the text itself. */
export function fromJsonText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
