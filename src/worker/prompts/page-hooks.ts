import type { Signal } from './hook-signals.ts';

type Method = (...args: never[]) => unknown;

/** What the hooks of one document share. */
export interface HookHelpers {
  /** Does nothing where the browser lacks the method. */
  wrap(
    owner: object | undefined,
    name: string,
    apply: (callOriginal: () => unknown, args: never[], self: object) => unknown,
  ): void;
  /** Makes the running action wait. Returns the function that ends the wait. */
  beginWait(): () => void;
}

/**
 * Runs in every document's main world before its own scripts, so it must stand alone. Chromium takes up to a second to
 * show a prompt, and says nothing meanwhile. These wrappers only tell that one may be coming, so that the action waits.
 */
export function installPromptHooks(prefix: string, headless: boolean): HookHelpers {
  const { debug } = console;
  const { stringify } = JSON;
  const { apply: call } = Reflect;
  const { random } = Math;
  const signal = (message: Signal) => debug(prefix + stringify(message));
  const prototypeOf = (name: string): object | undefined => Reflect.get(window, name)?.prototype;

  const wrap: HookHelpers['wrap'] = (owner, name, apply) => {
    const original: Method | undefined = owner && Reflect.get(owner, name);
    if (!owner || !original) return;
    const wrapper = new Proxy(original, {
      apply: (_, self, args) => apply(() => call(original, self, args), args as never[], self),
    });
    Reflect.set(owner, name, wrapper);
  };

  function beginWait() {
    const id = `${random()}`;
    signal({ type: 'asked', id });
    return () => signal({ type: 'settled', id });
  }

  async function watch(callOriginal: () => unknown, isPermission = false) {
    const endWait = beginWait();
    try {
      return await callOriginal();
    } catch (error) {
      const denied = isPermission && (error as Error | undefined)?.name === 'NotAllowedError';
      if (denied && headless) signal({ type: 'refused', what: 'permission' });
      throw error;
    } finally {
      endWait();
    }
  }

  const PERMISSIONS = {
    Clipboard: ['read', 'readText'],
    MediaDevices: ['getUserMedia'],
    Navigator: ['requestMIDIAccess'],
    Document: ['requestStorageAccess'],
  };
  for (const [owner, names] of Object.entries(PERMISSIONS)) {
    for (const name of names) wrap(prototypeOf(owner), name, (original) => watch(original, true));
  }
  for (const name of ['queryLocalFonts', 'getScreenDetails']) wrap(window, name, (original) => watch(original, true));
  const CHOOSERS = {
    MediaDevices: 'getDisplayMedia',
    USB: 'requestDevice',
    HID: 'requestDevice',
    Bluetooth: 'requestDevice',
    Serial: 'requestPort',
    PaymentRequest: 'show',
  };
  for (const [owner, name] of Object.entries(CHOOSERS)) wrap(prototypeOf(owner), name, (original) => watch(original));
  for (const name of ['get', 'create']) {
    // A conditional request waits, with no prompt, for as long as the page is open.
    wrap(prototypeOf('CredentialsContainer'), name, (original, [options]: CredentialRequestOptions[]) =>
      options?.publicKey && options.mediation !== 'conditional' ? watch(original) : original(),
    );
  }

  // The managed policy refuses these two, unless an agent has granted them. Sites that ask as they load are not worth a line.
  const refused = (what: 'location' | 'notifications') => (original: () => unknown) => {
    const name = what === 'location' ? 'geolocation' : what;
    const signalIfRefused = ({ state }: PermissionStatus) => state !== 'granted' && signal({ type: 'refused', what });
    if (navigator.userActivation.isActive) navigator.permissions.query({ name }).then(signalIfRefused, () => {});
    return original();
  };
  wrap(prototypeOf('Geolocation'), 'getCurrentPosition', refused('location'));
  wrap(prototypeOf('Geolocation'), 'watchPosition', refused('location'));
  wrap(Reflect.get(window, 'Notification'), 'requestPermission', refused('notifications'));

  wrap(window, 'print', (original) => {
    if (headless) {
      // A headless Chromium ignores print(), so the worker is given the document.
      const base = Object.assign(document.createElement('base'), { href: document.baseURI });
      const html = `<!doctype html>${base.outerHTML}${document.documentElement.outerHTML}`;
      return signal({ type: 'printed', html, title: document.title });
    }
    // While its document loads, print() returns at once and the preview comes later.
    addEventListener('afterprint', beginWait(), { once: true });
    original();
  });

  return { wrap, beginWait };
}
