// Keeps a keyboard user's place when the control that they used goes away or is disabled.
import type { LitElement } from "lit";

export function keepFocus(host: LitElement): void {
  let path: HTMLElement[] = [];
  host.addController({
    hostUpdate() {
      path = [];
      for (let at = host.shadowRoot?.activeElement; at; at = at.parentElement) {
        path.push(at as HTMLElement);
      }
    },
    hostUpdated() {
      const nearest = path.find((element) => element.isConnected && !element.matches(":disabled"));
      if (!nearest || nearest === path[0]) return;
      if (nearest.tabIndex < 0) nearest.tabIndex = -1;
      nearest.focus({ preventScroll: true });
    },
  });
}
