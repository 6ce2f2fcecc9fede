import { BROWSER_TYPES, type LaunchOptions } from '../../../protocol/launch.ts';
import { Select, TextField, type Values } from '../../ui/form.tsx';
import { humanize } from '../../ui/format.ts';

const DEFAULT = "Hub's default";

/** An empty field is left out, and so follows the hub's settings. */
export function launchOptionsOf(values: Values): LaunchOptions {
  const flag = (name: string) => (values.optional(name) ? values.text(name) === 'true' : undefined);
  const number = (name: string) => (values.optional(name) ? Number(values.text(name)) : undefined);
  return {
    browser_type: BROWSER_TYPES.find((type) => type === values.text('browser_type')),
    headless: flag('headless'),
    stealth_mode: flag('stealth_mode'),
    record_video: flag('record_video'),
    window_width: number('window_width'),
    window_height: number('window_height'),
    locale: values.optional('locale'),
    timezone: values.optional('timezone'),
    user_agent: values.optional('user_agent'),
    proxy_server: values.optional('proxy_server'),
  };
}

export function LaunchFields({ options }: { options: LaunchOptions }) {
  const field = (name: keyof LaunchOptions) => ({ name, defaultValue: String(options[name] ?? '') });
  const side = { type: 'number', min: 200, max: 8192, placeholder: DEFAULT };
  return (
    <div className="grid grid-cols-2 gap-3">
      <TextField {...field('window_width')} {...side} label="Width" />
      <TextField {...field('window_height')} {...side} label="Height" />
      <Select {...field('browser_type')} label="Program">
        <option value="">{DEFAULT}</option>
        {BROWSER_TYPES.map((type) => (
          <option key={type} value={type}>
            {humanize(type)}
          </option>
        ))}
      </Select>
      <Select {...field('headless')} label="Display">
        <option value="">{DEFAULT}</option>
        <option value="false">With a screen</option>
        <option value="true">Headless</option>
      </Select>
      <TextField {...field('locale')} label="Language" placeholder="Such as de-DE" />
      <TextField {...field('timezone')} label="Time zone" placeholder="Such as Asia/Tokyo" />
      <TextField {...field('user_agent')} label="User agent" placeholder={DEFAULT} className="col-span-2" />
      <TextField
        {...field('proxy_server')}
        label="Proxy"
        placeholder="Such as http://proxy.example.com:3128"
        className="col-span-2"
      />
      <Select {...field('record_video')} label="Video" className="col-span-2">
        <option value="">{DEFAULT}</option>
        <option value="true">Record always</option>
      </Select>
      <Select {...field('stealth_mode')} label="Stealth" className="col-span-2">
        <option value="">{DEFAULT}</option>
        <option value="true">Hide the signs of automation</option>
        <option value="false">Off</option>
      </Select>
    </div>
  );
}
