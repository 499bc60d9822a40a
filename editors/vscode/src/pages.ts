// A rule's page is a Markdown file in the cache folder, which a plain link would open as source text.

import * as vscode from "vscode";

export const SHOW_PAGE = "deice.showPage";

export function linkToPreview(diagnostic: vscode.Diagnostic): void {
  if (typeof diagnostic.code === "object" && diagnostic.code.target.scheme === "file") {
    // VS Code decodes a command's query once more than a URI does.
    const query = encodeURIComponent(JSON.stringify([diagnostic.code.target.fsPath]));
    diagnostic.code.target = vscode.Uri.from({ scheme: "command", path: SHOW_PAGE, query });
  }
}

export async function showPage(file: string): Promise<void> {
  await vscode.commands.executeCommand("markdown.showPreview", vscode.Uri.file(file));
}
