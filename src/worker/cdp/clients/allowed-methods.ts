// What a CDP client may send. Anything else is refused, also whatever a later Chromium adds. Left out on purpose:
//
// - Files: DOM.getFileInfo, Page.handleFileChooser, Extensions, FileSystem, PWA.
// - Requests that no rule would see: Network.loadNetworkResource, Tethering, Cast.
// - Commands that this list would not see: Target.sendMessageToTarget, exposeDevToolsProtocol and openDevTools.
// - The memory of the walker's world, or other tabs' data: Debugger, DOMDebugger, HeapProfiler, Profiler, Tracing.
// - The screen and the browser's life: Input.setIgnoreInputEvents, Emulation.addScreen, Browser.crash, Page.crash.
// - Runtime.disable, after which worlds.ts could no longer tell whose a context is.
const METHODS = {
  Accessibility: `disable enable getAXNodeAndAncestors getChildAXNodes getFullAXTree getPartialAXTree getRootAXNode
    queryAXTree`,
  Animation: 'disable enable getPlaybackRate setPlaybackRate',
  Audits: 'disable enable',
  Browser: `cancelDownload close getVersion getWindowBounds getWindowForTarget grantPermissions resetPermissions
    setContentsSize setDownloadBehavior setPermission setWindowBounds`,
  CSS: `disable enable getBackgroundColors getComputedStyleForNode getInlineStylesForNode getMatchedStylesForNode
    getPlatformFontsForNode getStyleSheetText startRuleUsageTracking stopRuleUsageTracking takeCoverageDelta`,
  Console: 'disable enable',
  DOM: `describeNode disable discardSearchResults enable focus getAttributes getBoxModel getContentQuads getDocument
    getFlattenedDocument getFrameOwner getNodeForLocation getOuterHTML getSearchResults performSearch
    pushNodesByBackendIdsToFrontend querySelector querySelectorAll removeAttribute removeNode requestChildNodes
    requestNode resolveNode scrollIntoViewIfNeeded setAttributeValue setFileInputFiles setNodeValue setOuterHTML`,
  DOMSnapshot: 'captureSnapshot disable enable',
  DOMStorage: 'clear disable enable getDOMStorageItems removeDOMStorageItem setDOMStorageItem',
  Emulation: `clearDeviceMetricsOverride clearGeolocationOverride clearIdleOverride setAutoDarkModeOverride
    setCPUThrottlingRate setDefaultBackgroundColorOverride setDeviceMetricsOverride setEmitTouchEventsForMouse
    setEmulatedMedia setEmulatedVisionDeficiency setFocusEmulationEnabled setGeolocationOverride setIdleOverride
    setLocaleOverride setPageScaleFactor setScriptExecutionDisabled setScrollbarsHidden setTimezoneOverride
    setTouchEmulationEnabled setUserAgentOverride`,
  Fetch: `continueRequest continueResponse continueWithAuth disable enable failRequest fulfillRequest getResponseBody
    takeResponseBodyAsStream`,
  HeapProfiler: 'collectGarbage',
  IO: 'close read',
  Input: `cancelDragging dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent imeSetComposition
    insertText setInterceptDrags synthesizePinchGesture synthesizeScrollGesture synthesizeTapGesture`,
  Inspector: 'disable enable',
  Log: 'clear disable enable',
  Network: `clearBrowserCache clearBrowserCookies deleteCookies disable emulateNetworkConditions
    emulateNetworkConditionsByRule enable getAllCookies getCookies getRequestPostData getResponseBody
    overrideNetworkState setBlockedURLs setBypassServiceWorker setCacheDisabled setCookie setCookies
    setExtraHTTPHeaders setUserAgentOverride`,
  Page: `addScriptToEvaluateOnNewDocument bringToFront captureScreenshot captureSnapshot close createIsolatedWorld disable
    enable getFrameTree getLayoutMetrics getNavigationHistory getResourceContent getResourceTree handleJavaScriptDialog
    navigate navigateToHistoryEntry printToPDF reload removeScriptToEvaluateOnNewDocument screencastFrameAck
    setBypassCSP setDocumentContent setDownloadBehavior setFontFamilies setInterceptFileChooserDialog
    setLifecycleEventsEnabled startScreencast stopLoading stopScreencast`,
  Performance: 'disable enable getMetrics',
  Runtime: `addBinding awaitPromise callFunctionOn discardConsoleEntries enable evaluate getHeapUsage getProperties
    releaseObject releaseObjectGroup removeBinding runIfWaitingForDebugger`,
  Security: 'disable enable setIgnoreCertificateErrors',
  Storage: 'clearCookies clearDataForOrigin getCookies getUsageAndQuota setCookies',
  Target: `activateTarget attachToBrowserTarget attachToTarget closeTarget createBrowserContext createTarget
    detachFromTarget disposeBrowserContext getBrowserContexts getTargetInfo getTargets setAutoAttach
    setDiscoverTargets`,
  WebMCP: 'cancelInvocation disable enable invokeTool',
};

export const ALLOWED_METHODS: ReadonlySet<string> = new Set(
  Object.entries(METHODS).flatMap(([domain, names]) => names.split(/\s+/).map((name) => `${domain}.${name}`)),
);
