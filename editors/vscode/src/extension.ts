import * as vscode from "vscode";

import { pickConfiguration } from "./configuration";
import { Server } from "./server";
import { StatusItem } from "./status";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("deice", { log: true });
  const status = new StatusItem();
  const current = new Server(context.extensionPath, log, status);
  server = current;
  context.subscriptions.push(
    log,
    status,
    vscode.commands.registerCommand("deice.pickConfiguration", () => pickConfiguration(status.current())),
    vscode.commands.registerCommand("deice.restart", () => current.restart()),
    vscode.commands.registerCommand("deice.showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("deice.path")) {
        await current.restart();
      } else if (event.affectsConfiguration("deice")) {
        await current.sendSettings();
      }
    }),
    // A relative `deice.path` counts only from now on.
    vscode.workspace.onDidGrantWorkspaceTrust(() => current.restart()),
  );
  await current.restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
