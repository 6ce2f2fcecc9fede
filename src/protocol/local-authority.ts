/** The `Authorization` scheme of the key in the data folder's `hub.json`, with which the CLI calls the running hub. */
export const LOCAL_SCHEME = 'Wheelhouse-Local';

/** With that key: the account to act as. */
export const USER_HEADER = 'wheelhouse-user';

/** With that key: the toolsets that the agent behind a bridge may use. */
export const TOOLS_HEADER = 'wheelhouse-tools';

/** With any credential: a name for one agent among several that share it, which then has its own current tab. */
export const SEAT_HEADER = 'wheelhouse-seat';
