//! Cleans up after a deice that was killed.

use std::ffi::OsStr;
use std::process::{Child, Command, Stdio};

/// A shell command that runs only if deice dies without dropping this, as when an editor kills its
/// server.
pub struct CleanupGuard(Option<Child>);

impl CleanupGuard {
    /// The script reads `argument` as `$1`. Windows has no shell for it, and goes without.
    pub fn new(script: &str, argument: impl AsRef<OsStr>) -> Self {
        let mut command = Command::new("/bin/sh");
        // `read` returns when deice's end of the pipe closes, which happens when deice dies.
        command.args(["-c", &format!("read -r _; {script}"), "deice"]).arg(argument);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Self(if cfg!(unix) { command.spawn().ok() } else { None })
    }

    /// Kills a process group.
    pub fn of_group(leader: u32) -> Self {
        Self::new(r#"kill -KILL "-$1""#, leader.to_string())
    }
}

impl Drop for CleanupGuard {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            let _ = shell.kill().and_then(|()| shell.wait());
        }
    }
}
