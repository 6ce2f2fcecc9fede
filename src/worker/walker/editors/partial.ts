/** The state of a field whose value is only the part of its text that is drawn. */
export const PARTIAL = 'partial: browser_read gives all';
