import { launchOf } from '../../browsers/sandbox-spec.ts';
import { listInitScripts, readConditions } from '../../protocol/commands/emulation.ts';
import { TAB_ARGUMENTS } from '../page-arguments.ts';
import { defineTool } from '../tool.ts';

export const getConfig = defineTool({
  name: 'browser_get_config',
  description: "The browser's settings, and the device, conditions, permissions and init scripts that are in force.",
  input: TAB_ARGUMENTS,
  format: 'json',
  access: { effect: 'read', services: ['settings'] },
  policy: { checks: 'target', intent: () => ({ sentence: "Read the browser's settings" }) },
  audit: { arguments: [] },
  async run(_, { browser, send, services }) {
    const { spec } = launchOf(services.settings, (await browser()).options);
    const { location, permissions, ...tab } = await send(readConditions, {});
    return {
      json: {
        success: true,
        browser: {
          browser_type: spec.browserType,
          headless: spec.headless,
          window_width: spec.width,
          window_height: spec.height,
          device: spec.device,
          user_agent: spec.userAgent,
          locale: spec.locale,
          timezone: spec.timezone,
          stealth_mode: spec.stealth,
          test_id_attribute: spec.testIdAttribute,
          self_signed_hosts: spec.selfSignedHosts,
        },
        tab,
        geolocation: location,
        permissions,
        init_scripts: await send(listInitScripts, {}),
      },
    };
  },
});
