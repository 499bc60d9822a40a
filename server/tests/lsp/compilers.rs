//! Compilers for the server to run, and a watch on what it leaves behind.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use crate::client::{Client, PATIENCE};

/// Where `scripts/install-toolkit` puts it.
pub fn real_nvcc() -> PathBuf {
    let default = || std::env::home_dir().unwrap().join(".cache/deice-lab/toolkits");
    let nvcc = std::env::var_os("DEICE_TOOLKITS")
        .map_or_else(default, PathBuf::from)
        .join("13.5/bin/nvcc");
    assert!(nvcc.is_file(), "this test needs `scripts/install-toolkit 13.5`");
    nvcc
}

/// A stand-in in the project that never ends a compile. It leaves the file `ran` beside it.
pub fn endless_nvcc(client: &Client) -> PathBuf {
    let script = "#!/bin/sh\n: > \"${0%/*}/ran\"\n\
                  [ \"$1\" = --version ] && echo 'Cuda compilation tools, release 12.8, V12.8.93' && exit\n\
                  /bin/sleep 100 & wait\n";
    client.write("tools/nvcc", script);
    let path = client.root().join("tools/nvcc");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    path
}

/// The names of the server's descendants, orphans included, which are known by their environment.
pub fn running(client: &Client) -> Vec<String> {
    let mut system = System::new().unwrap();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let mark = format!("TMPDIR={}", client.temporary_folder().display());
    let others = system.processes().values().filter(|it| it.pid().as_u32() != client.process_id());
    let ours = others.filter(|it| {
        it.environ().iter().any(|variable| variable.to_string_lossy().starts_with(&mark))
    });
    ours.filter(|it| it.status() != ProcessStatus::Zombie)
        .map(|it| it.name().display().to_string())
        .collect()
}

#[track_caller]
pub fn wait_until(what: &str, is_reached: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !is_reached() {
        assert!(Instant::now() < deadline, "timed out waiting for {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// A killed process takes a moment to go, but far less than a compile that was left to run.
#[track_caller]
pub fn assert_nothing_is_left(client: &Client) {
    wait_until("the compilers to end", || running(client).is_empty());
    let left: Vec<_> =
        client.temporary_folder().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(left, Vec::<PathBuf>::new());
}
