import { defineToolset } from '../tool.ts';
import { harExport } from './har-tool.ts';
import { httpAuth } from './http-auth-tool.ts';
import { networkStateSet, route, routeList, unroute } from './route-tools.ts';

export const network = defineToolset({
  name: 'network',
  description: 'Routes and HAR export',
  grantedByDefault: true,
  capabilities: ['browsers', 'files'],
  tools: [route, routeList, unroute, networkStateSet, harExport, httpAuth],
});
