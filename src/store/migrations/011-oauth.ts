import type { ColumnDefinitionBuilder } from 'kysely';
import type { Migration } from '../migrate.ts';

const belongsTo = (target: string) => (column: ColumnDefinitionBuilder) =>
  column.notNull().references(target).onDelete('cascade');

const unique = (column: ColumnDefinitionBuilder) => column.notNull().unique();

// The `oauth_` tables have the shape of better-auth's provider, which checks it at start: times and lists are text.
export const up: Migration = async (db) => {
  function providerTable(name: string, texts: string, integers = '') {
    let table = db.schema.createTable(name).addColumn('id', 'text', (column) => column.primaryKey());
    for (const column of texts.match(/\w+/g) ?? []) table = table.addColumn(column, 'text');
    for (const column of integers.match(/\w+/g) ?? []) table = table.addColumn(column, 'integer');
    return table;
  }

  function grantedTable(name: string, texts: string) {
    return providerTable(name, `created_at scopes resources requested_user_info_claims ${texts}`)
      .addColumn('client_id', 'text', belongsTo('oauth_clients.client_id'))
      .addColumn('user_id', 'text', belongsTo('people.id'))
      .addColumn('reference_id', 'text', belongsTo('grants.id'));
  }

  await providerTable(
    'oauth_clients',
    `created_at updated_at client_secret client_discovery_id subject_type scopes client_credentials_scopes user_id name
     uri icon contacts tos policy software_id software_version software_statement redirect_uris
     post_logout_redirect_uris backchannel_logout_uri token_endpoint_auth_method application_type jwks jwks_uri
     grant_types response_types reference_id metadata`,
    'disabled skip_consent enable_end_session backchannel_logout_session_required require_pkce dpop_bound_access_tokens',
  )
    .addColumn('client_id', 'text', unique)
    .addColumn('ever_allowed', 'integer', (column) => column.notNull().defaultTo(0))
    .execute();

  await db.schema
    .createTable('grants')
    .addColumn('id', 'text', (column) => column.primaryKey())
    .addColumn('account_id', 'text', belongsTo('people.id'))
    .addColumn('client_id', 'text', belongsTo('oauth_clients.client_id'))
    .addColumn('name', 'text', (column) => column.notNull())
    .addColumn('browser_id', 'text')
    .addColumn('toolsets', 'text')
    .addColumn('created_at', 'bigint', (column) => column.notNull())
    .addColumn('last_used_at', 'bigint')
    .execute();

  const issued = 'session_id authorization_code_id expires_at revoked confirmation';
  await grantedTable('oauth_consents', 'updated_at').execute();
  await grantedTable('oauth_access_tokens', `${issued} refresh_id`).addColumn('token', 'text', unique).execute();
  await grantedTable(
    'oauth_refresh_tokens',
    `${issued} auth_time rotated_at rotation_replay_response rotation_replay_expires_at`,
  )
    .addColumn('token', 'text', unique)
    .execute();

  await providerTable('oauth_client_assertions', 'expires_at').execute();
  await providerTable('oauth_client_resources', 'created_at client_id resource_id metadata').execute();
  await providerTable(
    'oauth_resources',
    'created_at updated_at identifier name signing_algorithm signing_key_id allowed_scopes custom_claims metadata',
    'access_token_ttl refresh_token_ttl dpop_bound_access_tokens_required disabled policy_version',
  ).execute();

  for (const table of ['oauth_consents', 'oauth_access_tokens', 'oauth_refresh_tokens']) {
    await db.schema.createIndex(`${table}_by_grant`).on(table).column('reference_id').execute();
  }
};
