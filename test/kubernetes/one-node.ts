import { provideCluster } from '../harness/cluster-rig.ts';

export default (project) => provideCluster(project, { nodes: 1 });
