// A plug-in that opens each of a list of pages in the caller's signed-in browser, and reports the broken ones.

/** @type {import('wheelhouse-mcp').Plugin} */
export default {
  name: 'site_check',
  description: 'Smoke-test pages',
  tools: [
    {
      name: 'check_pages',
      description: 'Open each address, and list those that do not load or do not show the expected text.',
      effect: 'act',
      input: {
        type: 'object',
        properties: {
          urls: { type: 'array', items: { type: 'string' }, minItems: 1, maxItems: 20 },
          expect: { type: 'string', description: 'Text that every page must show' },
        },
        required: ['urls'],
      },
      /** @param {{ urls: string[], expect?: string }} args */
      async run({ urls, expect }, { call }) {
        const broken = [];
        for (const url of urls) {
          try {
            const { data } = await call('browser_navigate', { url, snapshot: false });
            if (Number(data.status) >= 400) broken.push({ url, problem: `HTTP ${data.status}` });
            else if (expect) await call('browser_wait_for', { text: expect, time: 2, snapshot: false });
          } catch (error) {
            // Anything else, such as a rule or a person at the wheel, is no fault of the page.
            if (!['timeout', 'unavailable'].includes(error.code)) throw error;
            broken.push({ url, problem: error.message });
          }
        }
        return { checked: urls.length, broken };
      },
    },
  ],
};
