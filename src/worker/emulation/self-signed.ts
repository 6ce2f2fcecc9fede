import type { Feature } from '../session/feature.ts';

interface CertificateError {
  eventId: number;
  errorType: string;
  requestURL: string;
}

/** Whether `named`, a host with or without a port, is where the request goes. */
function isNamed(named: string, { hostname, port }: URL): boolean {
  return [hostname, `${hostname}:${port || 443}`].includes(named);
}

/**
 * Accepts a certificate that no known authority has signed, from the hosts in `browser.self_signed_hosts` alone.
 * Chromium's own switches are for every host, or for a key wherever it turns up, so each error is answered here.
 */
export const selfSigned: Feature = async ({ host, router, tabs }) => {
  const { selfSignedHosts = [] } = host.spec;
  if (selfSignedHosts.length === 0) return [];

  router.onEvent(({ method, sessionId, params }) => {
    if (method !== 'Security.certificateError' || sessionId !== undefined) return;
    const { eventId, errorType, requestURL } = params as unknown as CertificateError;
    const url = URL.parse(requestURL);
    const accepts =
      errorType === 'ERR_CERT_AUTHORITY_INVALID' && selfSignedHosts.some((named) => url && isNamed(named, url));
    // Chromium reports a request that is refused this way only as aborted.
    if (!accepts) for (const { loading } of tabs.list()) loading.expectFailure(requestURL, `net::${errorType}`);
    const action = accepts ? 'continue' : 'cancel';
    router.send(undefined, 'Security.handleCertificateError', { eventId, action }).catch(() => {});
  });
  await router.send(undefined, 'Security.enable');
  await router.send(undefined, 'Security.setOverrideCertificateErrors', { override: true });
  return [];
};
