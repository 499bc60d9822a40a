import * as vscode from "vscode";

/** The server's keys, and ours. VS Code makes a setting's title of its name, and splits only camel case into words. */
const NAMES = {
  cuda: "cuda",
  fallback_cuda: "fallbackCuda",
  flags: "flags",
  rule_folders: "ruleFolders",
  exclude: "exclude",
  rules: "rules",
  baseline: "baseline",
  build: "build",
  configuration: "configuration",
  configurations: "configurationPerBuild",
  check_project: "checkProject",
  triage_attempts: "triageAttempts",
};

/** These make programs run, so a workspace has no say in them. */
const USER_NAMES = { compile_on_save: "compileOnSave", nvcc: "nvcc" };

/** The server's settings. Each also answers to the server's key, which is the older name of some. */
export function settings(): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration("deice");
  const ofUser = (key: string, name: string): unknown =>
    configuration.inspect(name)?.globalValue ?? configuration.inspect(key)?.globalValue ?? null;
  const ofAnyone = (key: string, name: string): unknown => {
    const [current, older] = [configuration.inspect(name), configuration.inspect(key)];
    const isOlderNearer =
      current?.workspaceValue === undefined &&
      (older?.workspaceValue !== undefined || (current?.globalValue === undefined && older?.globalValue !== undefined));
    return configuration.get(isOlderNearer ? key : name);
  };
  return {
    ...Object.fromEntries(Object.entries(NAMES).map(([key, name]) => [key, ofAnyone(key, name)])),
    ...Object.fromEntries(Object.entries(USER_NAMES).map(([key, name]) => [key, ofUser(key, name)])),
    trusted: vscode.workspace.isTrusted,
  };
}

/** Removes the value that is in force: the workspace's, or else the user's. Returns whether there was one. */
export async function clearSetting(name: string): Promise<boolean> {
  const configuration = vscode.workspace.getConfiguration("deice");
  const { globalValue, workspaceValue } = configuration.inspect(name) ?? {};
  if (globalValue === undefined && workspaceValue === undefined) {
    return false;
  }
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await configuration.update(name, undefined, workspaceValue === undefined ? Global : Workspace);
  return true;
}
