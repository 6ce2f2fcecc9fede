import { WORLD } from '../../view/frames.ts';
import { CdpError, type Params, Refusal } from './messages.ts';

// Clients know a stale context by these words of Chromium's.
const noSuchContext = () => new CdpError('Cannot find context with specified id');

const isReserved = (name: unknown) => typeof name === 'string' && name.toLowerCase().startsWith(WORLD);

/** The parameter by which each of these names a context. They also take its unique id. */
const CONTEXT_PARAMETERS: Record<string, string> = {
  'Runtime.evaluate': 'contextId',
  'Runtime.callFunctionOn': 'executionContextId',
};

export type Worlds = ReturnType<typeof createWorlds>;

/**
 * Keeps one session out of the walker's isolated world, which knows its site's secrets and stops a person from typing
 * one where a script listens.
 *
 * 1. That world's contexts and events are not passed on, and its name is refused.
 * 2. A command may name only a context that was passed on. A new process uses the same numbers again, so the number is
 *    replaced by the context's unique id.
 * 3. DOM.resolveNode takes only a number, so it may yet yield an object of that world. An object's id names its
 *    context, and is checked once every such command has been answered, by when that context has been announced.
 */
export function createWorlds() {
  const open = new Map<unknown, string>();
  const walkers = new Set<unknown>();
  const resolving = new Set<Promise<unknown>>();

  const objectIdsIn = (params: Params) =>
    [params.objectId, params.promiseObjectId].filter((objectId) => objectId !== undefined);

  function requireOpenObjects(params: Params): void {
    for (const objectId of objectIdsIn(params)) {
      const [, context] = /^-?\d+\.(\d+)\.\d+$/.exec(String(objectId)) ?? [];
      if (!context || walkers.has(Number(context))) throw noSuchContext();
    }
  }

  function requireOpenContext(method: string, params: Params): void {
    const { contextId, executionContextId, uniqueContextId, worldName, executionContextName, name } = params;
    if ([contextId, executionContextId].some((id) => id !== undefined && !open.has(id))) throw noSuchContext();
    if (uniqueContextId !== undefined && ![...open.values()].includes(String(uniqueContextId))) throw noSuchContext();
    const binding = method === 'Runtime.addBinding' ? String(name) : undefined;
    if ([worldName, executionContextName, binding].some(isReserved)) {
      throw new Refusal(`${method} is refused for a name that starts with "${WORLD}". Choose another.`);
    }
    // Such a binding is put into every world, where it could take the place of a built-in. None of those has a `_`.
    if (binding !== undefined && executionContextName === undefined && !binding.includes('_')) {
      throw new Refusal('Runtime.addBinding needs a name with an underscore in it, or an executionContextName.');
    }
  }

  function withUniqueContext(method: string, params: Params): Params {
    const key = CONTEXT_PARAMETERS[method];
    if (!key || params[key] === undefined) return params;
    return { ...params, [key]: undefined, uniqueContextId: open.get(params[key]) };
  }

  return {
    /** Whether the client may hear the event. */
    passes(method: string, params: Params): boolean {
      switch (method) {
        case 'Runtime.executionContextCreated': {
          const { id, uniqueId, name } = params.context as { id: number; uniqueId: string; name: string };
          open.delete(id);
          walkers.delete(id);
          if (isReserved(name)) walkers.add(id);
          else open.set(id, uniqueId);
          return open.has(id);
        }
        case 'Runtime.executionContextDestroyed':
          walkers.delete(params.executionContextId);
          return open.delete(params.executionContextId);
        case 'Runtime.executionContextsCleared':
          open.clear();
          walkers.clear();
          return true;
        case 'Runtime.bindingCalled':
          return open.has(params.executionContextId);
        case 'Runtime.consoleAPICalled':
          return !walkers.has(params.executionContextId);
        case 'Runtime.exceptionThrown':
          return !walkers.has((params.exceptionDetails as Params).executionContextId);
        default:
          return true;
      }
    },

    async send(method: string, params: Params, send: (params: Params) => Promise<Params>): Promise<Params> {
      while (resolving.size > 0 && objectIdsIn(params).length > 0) await Promise.allSettled(resolving);
      requireOpenObjects(params);
      requireOpenContext(method, params);
      const sent = send(withUniqueContext(method, params));
      if (method === 'DOM.resolveNode' && params.executionContextId !== undefined) resolving.add(sent);
      try {
        return await sent;
      } catch (error) {
        throw error instanceof CdpError && error.message.includes('uniqueContextId') ? noSuchContext() : error;
      } finally {
        resolving.delete(sent);
      }
    },
  };
}
