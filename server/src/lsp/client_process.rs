//! Notices that the editor has died. Stdin does not always tell: another process may have inherited
//! the pipe.

use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A process that is not there to begin with is not watched: the editor may be outside the server's
/// container.
pub fn watch(id: u32, on_death: impl FnOnce() + Send + 'static) {
    let (pid, Ok(mut system)) = (Pid::from_u32(id), System::new()) else { return };
    let mut is_alive = move || {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            true,
            ProcessRefreshKind::nothing(),
        );
        system.process(pid).is_some_and(|process| process.status() != ProcessStatus::Zombie)
    };
    if is_alive() {
        std::thread::spawn(move || {
            while is_alive() {
                std::thread::sleep(POLL_INTERVAL);
            }
            on_death();
        });
    }
}
