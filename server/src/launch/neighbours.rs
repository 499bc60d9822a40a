//! What a launcher must know of other processes. Only Linux tells.

/// The programs that keep objects under their command line.
pub const CACHES: [&str; 3] = ["ccache", "sccache", "buildcache"];

/// Whether a compiler cache has started this process, and will keep what it makes.
pub fn is_behind_cache() -> bool {
    let parent = status("self", "PPid:");
    parent.and_then(|pid| status(&pid, "Name:")).is_some_and(|name| CACHES.contains(&&*name))
}

/// As after Ctrl-Z.
pub fn is_stopped(pid: &str) -> bool {
    status(pid, "State:").is_some_and(|state| state.starts_with('T'))
}

fn status(pid: &str, key: &str) -> Option<String> {
    let text = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    text.lines().find_map(|line| Some(line.strip_prefix(key)?.trim().to_owned()))
}
