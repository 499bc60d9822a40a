import * as vscode from "vscode";

const KEYS = "cuda flags rule_folders exclude rules baseline build configuration check_project".split(" ");

/** These make programs run, so a workspace has no say in them. */
const USER_KEYS = ["compile_on_save", "nvcc"];

/** The server's settings. */
export function settings(): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration("deice");
  return {
    ...Object.fromEntries(KEYS.map((key) => [key, configuration.get(key)])),
    ...Object.fromEntries(USER_KEYS.map((key) => [key, configuration.inspect(key)?.globalValue ?? null])),
    trusted: vscode.workspace.isTrusted,
  };
}
