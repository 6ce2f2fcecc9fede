import { z } from 'zod';
import { VERSION } from '../base/installation.ts';
import type { Access, Endpoint } from '../protocol/api/endpoint.ts';
import { failureSchema } from '../protocol/failure.ts';
import { SESSION_KEY_HEADER } from '../protocol/session-key.ts';
import type { Registry } from '../tools/registry.ts';

const PARAMETER = /:(\w+)(?:\{[^}]*\})?/g;

const errorSchema = failureSchema.extend({
  success: z.literal(false),
  error: z.string().describe('The name of the failure, such as ElementNotFound'),
  context: z.record(z.string(), z.unknown()).describe('Where the page stands, if one was involved'),
});

function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output') {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io, unrepresentable: 'any' });
  return rest;
}

const asJson = (schema: object) => ({ 'application/json': { schema } });

function accessOf(access: Access, registry: Registry) {
  if (access === 'public') return { description: 'Needs no credential.', security: [] };
  const who = access.person ? 'a signed-in person, never a token,' : 'a token or a signed-in person';
  const anyOf = access.capability && registry.withCapability(access.capability).join(', ');
  const toolsets = anyOf ? ` A token needs one of these toolsets: ${anyOf}.` : '';
  return {
    description: `Needs ${who} with at least the ${access.role} role.${toolsets}`,
    security: [...(access.person ? [] : [{ token: [] }]), { cookie: [], sessionKey: [] }],
  };
}

function parametersOf({ path, query }: Endpoint) {
  const inQuery = query && jsonSchemaOf(query, 'input');
  return [
    ...[...path.matchAll(PARAMETER)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    })),
    ...Object.entries(inQuery?.properties ?? {}).map(([name, schema]) => ({
      name,
      in: 'query',
      required: inQuery?.required?.includes(name) ?? false,
      schema,
    })),
  ];
}

function operationOf(endpoint: Endpoint, registry: Registry) {
  const { method, path, summary, access, body, response } = endpoint;
  const words = path.replace(PARAMETER, 'by_$1').match(/[a-z\d]+/gi) ?? ['root'];
  return {
    operationId: [method.toLowerCase(), ...words].join('_'),
    summary,
    tags: [words[0] === 'api' ? words[1] : 'hub'],
    ...accessOf(access, registry),
    parameters: parametersOf(endpoint),
    requestBody: body && { required: !body.safeParse({}).success, content: asJson(jsonSchemaOf(body, 'input')) },
    responses: {
      '2XX': response
        ? { description: 'Done', content: asJson(jsonSchemaOf(response, 'output')) }
        : { description: 'Bytes, a stream or a page, as the summary says' },
      default: { $ref: '#/components/responses/Failure' },
    },
  };
}

/** The OpenAPI 3.1 document of these endpoints. */
export function openApiDocument(endpoints: Endpoint[], serverUrl: string, registry: Registry) {
  const paths: Record<string, Record<string, unknown>> = {};
  // OpenAPI has no way to write a path that ends in anything at all.
  for (const endpoint of endpoints.filter(({ path }) => !path.includes('*'))) {
    const path = endpoint.path.replace(PARAMETER, '{$1}');
    paths[path] = { ...paths[path], [endpoint.method.toLowerCase()]: operationOf(endpoint, registry) };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Wheelhouse',
      version: VERSION,
      description: 'Times are milliseconds since 1970. A list is paged: pass its `next_cursor` as `cursor`.',
      license: { name: 'Apache 2.0', identifier: 'Apache-2.0' },
    },
    servers: [{ url: serverUrl }],
    paths,
    components: {
      responses: { Failure: { description: 'A failure', content: asJson(jsonSchemaOf(errorSchema, 'output')) } },
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer' },
        cookie: { type: 'apiKey', in: 'header', name: 'Cookie', description: 'The cookie that signing in sets' },
        sessionKey: { type: 'apiKey', in: 'header', name: SESSION_KEY_HEADER, description: 'The key that it gives' },
      },
    },
  };
}
