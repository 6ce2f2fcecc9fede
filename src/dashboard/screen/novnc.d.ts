// The part of noVNC's API that the dashboard uses. The package ships no types.
declare module '@novnc/novnc' {
  interface Events {
    connect: CustomEvent;
    disconnect: CustomEvent<{ clean: boolean }>;
    clipboard: CustomEvent<{ text: string }>;
  }

  export default class RFB {
    constructor(target: HTMLElement, channel: WebSocket);
    viewOnly: boolean;
    scaleViewport: boolean;
    background: string;
    qualityLevel: number;
    addEventListener<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void;
    clipboardPasteFrom(text: string): void;
    /** Without `down`, presses and releases. */
    sendKey(keysym: number, code: string | null, down?: boolean): void;
    disconnect(): void;
  }
}
