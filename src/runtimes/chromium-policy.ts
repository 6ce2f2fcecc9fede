/** Where each supported browser reads its managed policy. */
export const POLICY_FOLDERS = [
  '/etc/chromium/policies/managed',
  '/etc/opt/chrome/policies/managed',
  '/etc/opt/chrome_for_testing/policies/managed',
  '/etc/opt/edge/policies/managed',
];

const pemBodies = (pem: string) =>
  [...pem.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)-----END/g)].map(([, body = '']) => body.replace(/\s/g, ''));

/** Rules that hold for a person at the wheel and for raw CDP too, because Chromium itself enforces them. */
export function chromiumPolicy(caCertificates: string[]): Record<string, unknown> {
  return {
    // These would show the profile, or change the settings below.
    URLBlocklist: ['file://*', 'view-source:*', 'chrome://*', 'edge://*', 'devtools://*'],
    URLAllowlist: ['chrome://print', 'chrome://resources', 'chrome://newtab', 'chrome://crash'],
    NewTabPageLocation: 'about:blank',
    ExtensionInstallBlocklist: ['*'],
    WebRtcIPHandling: 'disable_non_proxied_udp',
    CACertificates: caCertificates.flatMap(pemBodies),

    // Nothing that a person types is remembered or offered again.
    PasswordManagerEnabled: false,
    PasswordLeakDetectionEnabled: false,
    AutofillAddressEnabled: false,
    AutofillCreditCardEnabled: false,
    // A form may put what was typed into an address.
    SavingBrowserHistoryDisabled: true,

    // No calls to the browser's vendor.
    BrowserSignin: 0,
    SyncDisabled: true,
    BrowserNetworkTimeQueriesEnabled: false,
    ComponentUpdatesEnabled: false,
    MetricsReportingEnabled: false,
    SafeBrowsingProtectionLevel: 0,
    SearchSuggestEnabled: false,
    DefaultSearchProviderEnabled: false,
    SpellcheckEnabled: false,
    TranslateEnabled: false,
    AlternateErrorPagesEnabled: false,
    DnsOverHttpsMode: 'off',
    NetworkPredictionOptions: 2,
    ChromeVariations: 2,

    // No prompt or bar that an agent could not see.
    CommandLineFlagSecurityWarningsEnabled: false,
    DefaultBrowserSettingEnabled: false,
    DefaultGeolocationSetting: 2,
    DefaultNotificationsSetting: 2,
    PromptForDownloadLocation: false,
    // Every address is the proxy's to judge, and Chromium's own check would only add a prompt.
    LocalNetworkAccessAllowedForUrls: ['*'],
  };
}
