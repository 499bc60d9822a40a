// The pickers of the CUDA release that files are checked for, and of the toolkit that compiles them.

import * as vscode from "vscode";

import type { Server } from "./server";
import { clearSetting } from "./settings";
import { type Status, asText } from "./status";

const { Global, Workspace } = vscode.ConfigurationTarget;

/** The server's answer to `deice/toolkits`. */
interface Toolkit {
  cuda: string;
  nvcc: string;
}

/** It never sets `deice.cuda` in the user's settings, where that would override every project. */
export async function pickRelease(server: Server, status: Status | undefined): Promise<void> {
  const settings = vscode.workspace.getConfiguration("deice");
  const document = vscode.window.activeTextEditor?.document;
  const isInWorkspace = document !== undefined && vscode.workspace.getWorkspaceFolder(document.uri) !== undefined;
  const isStated = status?.checked === true && status.cudaIsAssumed !== true;
  if (isStated && !isInWorkspace && !settings.get("cuda")) {
    const origin = (status.cudaOrigin ?? "its project").replaceAll("](", "] (");
    void vscode.window.showInformationMessage(
      `deice: this file's release comes from ${origin}. Change it there, or open its folder as a workspace.`,
    );
    return;
  }
  const overrides = isStated && isInWorkspace;
  const releases = (await server.request<string[]>("deice/releases")) ?? [];
  const items = [
    { release: undefined, label: "Automatic", description: "from each project, or else from your nvcc" },
    ...releases.map((release) => ({
      release,
      label: `CUDA ${release}`,
      description: release === status?.cuda ? "current" : undefined,
    })),
  ];
  const placeHolder = overrides
    ? "The release for this whole workspace, in place of its projects' own"
    : "The release for files whose project names none";
  const picked = await vscode.window.showQuickPick(items, { placeHolder });
  if (!picked) {
    return;
  }
  if (picked.release === undefined) {
    await clearSetting(settings.get("cuda") ? "cuda" : "fallbackCuda");
  } else if (overrides) {
    await settings.update("cuda", picked.release, Workspace);
  } else {
    const hasOwn = settings.inspect("fallbackCuda")?.workspaceValue !== undefined;
    await settings.update("fallbackCuda", picked.release, isInWorkspace || hasOwn ? Workspace : Global);
    if (settings.get("cuda")) {
      void offerToClearOverride();
    }
  }
}

async function offerToClearOverride(): Promise<void> {
  const message = "deice: the fallback is stored, but the setting deice.cuda overrides it, and every project.";
  if (await vscode.window.showWarningMessage(message, "Clear deice.cuda")) {
    await clearSetting("cuda");
  }
}

/** Returns whether one was picked. */
export async function pickToolkit(server: Server): Promise<boolean> {
  const items = server.request<Toolkit[]>("deice/toolkits").then((found = []) => [
    ...found.map(({ cuda, nvcc }) => ({ nvcc, label: `CUDA ${cuda}`, description: asText(nvcc) })),
    { nvcc: undefined, label: "Browse…", description: found.length === 0 ? "no toolkit was found" : undefined },
  ]);
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "The toolkit whose nvcc compiles for a triage" });
  const nvcc = picked && (picked.nvcc ?? (await vscode.window.showOpenDialog({ title: "Pick an nvcc" }))?.[0]?.fsPath);
  if (nvcc === undefined) {
    return false;
  }
  await vscode.workspace.getConfiguration("deice").update("nvcc", nvcc, Global);
  await server.sendSettings();
  return true;
}

/** A release that was picked for lack of a compiler gives way once there is one. */
export async function followCompiler(): Promise<void> {
  const settings = vscode.workspace.getConfiguration("deice");
  // Every window hears of the change, and only the one where it was made may edit its workspace's settings.
  const mayClear = vscode.window.state.focused || settings.inspect("fallbackCuda")?.workspaceValue === undefined;
  if (settings.get("nvcc") && mayClear && (await clearSetting("fallbackCuda"))) {
    void vscode.window.showInformationMessage("deice: the fallback release was cleared, and now follows deice.nvcc.");
  }
}
