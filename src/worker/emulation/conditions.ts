import type { BrowserContext } from 'playwright-core';
import { z } from 'zod';
import { WheelhouseError } from '../../base/errors.ts';
import { createKeyedMutex } from '../../base/keyed-mutex.ts';
import {
  type Conditions,
  locationSchema,
  permissionSchema,
  readConditions,
  setConditions,
  setPermissions,
} from '../../protocol/commands/emulation.ts';
import { contextIdOf } from '../cdp/playwright-internals.ts';
import type { Feature } from '../session/feature.ts';
import { profileFile } from '../session/profile-file.ts';
import type { Tab } from '../session/tab.ts';
import { originOf } from './origin.ts';
import { inForce } from './overrides.ts';

const MAX_PERMISSIONS = 200;

const sharedSchema = z.object({ location: locationSchema.optional(), permissions: z.array(permissionSchema) });
/** What holds for every tab that shares the caller's cookies. */
type Shared = z.infer<typeof sharedSchema>;

const VERBS = { granted: 'Grant', denied: 'Deny', default: 'Reset' };

/** A tab's speed, and the browser's location and permissions. */
export const conditions: Feature = async ({ context: defaultContext, host, router, emulator, onTab }) => {
  const file = profileFile(host, 'conditions', sharedSchema);
  const states = new Map<BrowserContext, Shared>();
  const sharedOf = (context: BrowserContext) => states.get(context) ?? { permissions: [] };
  const mutex = createKeyedMutex();

  /** One override cannot be taken back by itself, so all are set anew. */
  async function applyPermissions(context: BrowserContext): Promise<void> {
    const { location, permissions } = sharedOf(context);
    const browserContextId = context === defaultContext ? undefined : contextIdOf(context);
    const set = (name: string, setting: string, origin?: string) =>
      router.send(undefined, 'Browser.setPermission', { permission: { name }, setting, origin, browserContextId });
    // A person may copy a password meanwhile.
    const isWithheld = (name: string) => name === 'clipboard-read' && host.takeover.wasPrivate;
    await Promise.all([
      router.send(undefined, 'Browser.resetPermissions', { browserContextId }),
      // The location is made up, so any site may have it that has not been denied it.
      location && set('geolocation', 'granted'),
      ...permissions.map(({ name, state, origin }) => set(name, isWithheld(name) ? 'denied' : state, origin)),
    ]);
  }

  function change(context: BrowserContext, changed: (shared: Shared) => Shared): Promise<void> {
    return mutex.run('conditions', async () => {
      const before = sharedOf(context);
      const shared = changed(before);
      if (!states.has(context)) context.once('close', () => states.delete(context));
      states.set(context, shared);
      try {
        await applyPermissions(context);
      } catch (error) {
        states.set(context, before);
        await applyPermissions(context);
        throw error;
      }
      if (shared.location !== before.location) await context.setGeolocation(shared.location ?? null);
      if (context === defaultContext) file.write(shared);
    });
  }

  function conditionsOf({ emulation, page }: Tab): Conditions {
    return { ...inForce(emulation), media: emulation.media, ...sharedOf(page.context()) };
  }

  const saved = file.read();
  if (saved && (saved.location || saved.permissions.length > 0)) {
    await change(defaultContext, () => saved).catch(() => host.log('The saved permissions could not be applied.'));
  }

  const stopFollowing = host.takeover.onChange(() => {
    for (const [context, { permissions }] of states) {
      if (permissions.some(({ name }) => name === 'clipboard-read')) applyPermissions(context).catch(() => {});
    }
  });
  defaultContext.once('close', stopFollowing);

  const withoutPage = { use: 'read', needsPage: () => false } as const;

  return [
    onTab(
      readConditions,
      { ...withoutPage, immediate: true, intent: () => ({ sentence: 'Read what the tab emulates' }) },
      async (_, { tab }) => conditionsOf(tab),
    ),

    onTab(
      setConditions,
      { ...withoutPage, intent: () => ({ sentence: 'Emulate a network, a processor or a location' }) },
      async ({ location, ...ofTab }, { tab }) => {
        await emulator.emulate(tab, ofTab);
        if (location !== undefined) {
          await change(tab.page.context(), (shared) => ({ ...shared, location: location ?? undefined }));
        }
        return conditionsOf(tab);
      },
    ),

    onTab(setPermissions, { ...withoutPage, immediate: true }, async ({ names, state, ...given }, on) => {
      const context = on.tab.page.context();
      const origin = originOf(given.origin, on.tab);
      const what = names?.join(', ') ?? 'all permissions';
      await on.authorize({ sentence: `${VERBS[state]} ${what} for ${origin}`, url: origin, target: { name: what } });
      await change(context, (shared) => {
        const kept = shared.permissions.filter((old) => old.origin !== origin || (names && !names.includes(old.name)));
        const added = state === 'default' ? [] : [...new Set(names)].map((name) => ({ origin, name, state }));
        if (kept.length + added.length <= MAX_PERMISSIONS) return { ...shared, permissions: [...kept, ...added] };
        throw new WheelhouseError('resource_exhausted', `A browser holds at most ${MAX_PERMISSIONS} permissions.`, {
          next: 'Set those that are no longer needed to "default".',
        });
      });
      return { origin, permissions: sharedOf(context).permissions.filter((each) => each.origin === origin) };
    }),
  ];
};
