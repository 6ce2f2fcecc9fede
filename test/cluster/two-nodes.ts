import { provideCluster } from '../harness/cluster-rig.ts';

// IMAGE_ARCHIVE names a file from `docker save wheelhouse:local`, to test in place of the light image.
const archive = process.env.IMAGE_ARCHIVE;

export default (project) =>
  provideCluster(project, { nodes: 2, withHub: true, ...(archive && { archive, image: 'wheelhouse:local' }) });
