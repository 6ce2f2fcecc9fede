// A cookie goes to every port of its host, so any other server there can learn it. A session therefore has a second
// half, its key, which the dashboard keeps in localStorage, where only the hub's own origin can read it.
//
// 1. Signing in sets the cookie and gives the key, once: in the JSON answer, or in the fragment of the redirect.
// 2. A request sends the cookie, and the key in a header.
// 3. A picture, a download, an event stream or a WebSocket can send no header. Its address carries a signature
//    instead, which is good for a GET of that one path, and only beside the cookie.

export const SESSION_KEY_HEADER = 'wheelhouse-session-key';

/** Its name in a redirect's fragment. */
export const SESSION_KEY_FRAGMENT = 'session_key';

/** The query parameter that holds HMAC-SHA256(key, path), in hex. */
export const SIGNATURE_PARAMETER = 'signature';
