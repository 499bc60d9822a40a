import * as vscode from "vscode";

const CUDA_FILES = "**/*.{cu,cuh}";

/** Calls `onFound` whenever CUDA code turns up. VS Code's own `workspaceContains` gives up after seven seconds. */
export function watchForCuda(onFound: () => void): vscode.Disposable {
  const search = async (): Promise<void> => {
    if ((await vscode.workspace.findFiles(CUDA_FILES, undefined, 1)).length > 0) {
      onFound();
    }
  };
  const consider = (document: vscode.TextDocument): void => {
    if (document.languageId === "cuda-cpp") {
      onFound();
    }
  };
  vscode.workspace.textDocuments.forEach(consider);
  void search();
  const watcher = vscode.workspace.createFileSystemWatcher(CUDA_FILES, false, true, true);
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(onFound),
    vscode.workspace.onDidOpenTextDocument(consider),
    vscode.workspace.onDidChangeWorkspaceFolders(search),
  );
}
