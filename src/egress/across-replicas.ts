import type { Replicas } from '../store/store.ts';
import type { Refused } from './block-journal.ts';
import type { Egress } from './egress.ts';

// A page can be refused thousands of times a second, and a reply names only the first few.
const MAX_TOLD_PER_SECOND = 20;

/** One replica may carry a browser's traffic while another serves its call, and that one writes the reply. */
export function acrossReplicas(egress: Egress, replicas: Replicas): Egress {
  const told = new Map<string, number>();
  const timer = setInterval(() => told.clear(), 1000).unref();

  function share(topic: 'onBlocked' | 'onUnreachable'): Egress[typeof topic] {
    egress[topic]((refused) => {
      const count = told.get(refused.browserId) ?? 0;
      told.set(refused.browserId, count + 1);
      if (count < MAX_TOLD_PER_SECOND) replicas.publish(topic, refused);
    });
    return (listener) => {
      const stops = [egress[topic](listener), replicas.subscribe(topic, (refused) => listener(refused as Refused))];
      return () => {
        for (const stop of stops) stop();
      };
    };
  }

  return {
    ...egress,
    onBlocked: share('onBlocked'),
    onUnreachable: share('onUnreachable'),
    close() {
      clearInterval(timer);
      return egress.close();
    },
  };
}
