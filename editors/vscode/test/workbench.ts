import * as path from "node:path";
import { setTimeout as pause } from "node:timers/promises";

import type { Locator, Page } from "playwright-core";

export const PATIENCE_MS = 120_000;
export const ATTEMPT_MS = 5000;

/** Repeats an attempt until it passes: the workbench drops keys that come before it is ready. */
export async function eventually(attempt: () => unknown): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      await attempt();
      return;
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await pause(100);
    }
  }
}

/** VS Code's window, worked as a user does. */
export class Workbench {
  constructor(readonly page: Page) {}

  statusBar(text: string): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  /** A row of the Problems panel. */
  problem(rule: string): Locator {
    return this.page.locator(".markers-panel .monaco-list-row", { hasText: rule }).first();
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-list-item-message", { hasText: text }).first();
  }

  async run(command: string): Promise<void> {
    await this.pick(`>${command}`, command);
  }

  async open(file: string): Promise<void> {
    await this.pick(file, file);
    await this.page.locator(".tab.active", { hasText: file }).waitFor();
  }

  async pickFromStatusBar(item: string, label: string): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.statusBar(item).click({ timeout: ATTEMPT_MS });
      await this.choose(label, ATTEMPT_MS);
    });
  }

  /** A row of the open picker. */
  async choose(label: string, timeout = PATIENCE_MS): Promise<void> {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click({ timeout });
  }

  async trust(): Promise<void> {
    await this.run("Workspaces: Manage Workspace Trust");
    await this.page.locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ }).first().click();
    await this.statusBar("Restricted Mode").waitFor({ state: "detached" });
  }

  /** Waits for a notification, and clears them all, since only three are shown. */
  async dismiss(text: string): Promise<void> {
    await this.notification(text).waitFor();
    await this.run("Notifications: Clear All Notifications");
  }

  /** Text in a rendered page, which lies two frames down. */
  rendered(selector: string, text: string): Locator {
    return this.page.locator("iframe.webview").last().contentFrame().frameLocator("#active-frame").locator(selector, { hasText: text }).first();
  }

  /** Answers the file dialog, which fills in its own folder a moment after it opens. */
  async chooseFile(title: string, file: string): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    await eventually(async () => {
      if (await input.isVisible()) {
        await this.setQuickInput(file);
        const row = this.page.locator(".quick-input-list .monaco-list-row", { hasText: path.basename(file) });
        await row.first().waitFor({ timeout: ATTEMPT_MS });
        await input.press("Enter", { timeout: ATTEMPT_MS });
        await input.waitFor({ state: "hidden", timeout: ATTEMPT_MS });
      }
    });
  }

  /** Fills in an input box. */
  async answer(title: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-title", { hasText: title }).waitFor();
    await this.setQuickInput(text);
    await this.page.locator(".quick-input-box input").press("Enter");
  }

  /** Not by typing: an editor that is still opening may take the focus, and would get the text. */
  private async setQuickInput(text: string): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    await input.waitFor({ timeout: ATTEMPT_MS });
    await input.evaluate((element: HTMLInputElement, value) => {
      element.value = value;
      element.dispatchEvent(new Event("input", { bubbles: true }));
    }, text);
  }

  private async pick(query: string, label: string): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.setQuickInput(query);
      const row = this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: label });
      // If the editor has taken the focus back, Enter would replace its selection.
      await row.click({ timeout: ATTEMPT_MS });
    });
  }

  /** Opens the menu on a finding, and moves to a fix. An overlay keeps clicks from the menu. */
  async focusQuickFix(rule: string, title: string): Promise<void> {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title });
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.problem(rule).dblclick({ position: { x: 150, y: 10 }, timeout: ATTEMPT_MS });
      // New results may have moved another finding under the pointer.
      await this.page.locator(".markers-panel .monaco-list-row.selected", { hasText: rule }).first().waitFor({ timeout: ATTEMPT_MS });
    });
    // The row's tooltip would cover the next row.
    await this.page.mouse.move(0, 0);
    // A new selection cancels a request for fixes, so the click is not repeated with the key.
    await eventually(async () => {
      await this.run("View: Focus Active Editor Group");
      await this.page.keyboard.press("Control+.");
      await row.waitFor({ timeout: ATTEMPT_MS });
    });
    await eventually(async () => {
      if (!(await row.evaluate((element) => element.classList.contains("focused")))) {
        await this.page.keyboard.press("ArrowDown");
        throw new Error(`"${title}" is not focused`);
      }
    });
  }

  async quickFix(rule: string, title: string): Promise<void> {
    await this.focusQuickFix(rule, title);
    await this.page.keyboard.press("Enter");
  }

  async saveOnceGone(rule: string): Promise<void> {
    await this.problem(rule).waitFor({ state: "detached" });
    await this.saveAll();
  }

  async saveAll(): Promise<void> {
    // The tab of an edited header opens a moment after the edit.
    const unsaved = this.page.locator(".tab.dirty").first();
    await unsaved.waitFor();
    await eventually(async () => {
      await this.run("File: Save All Files");
      await unsaved.waitFor({ state: "detached", timeout: ATTEMPT_MS });
    });
  }
}
