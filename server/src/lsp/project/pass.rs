//! One run through the files that need a check, as the user sees it.

use std::time::{Duration, Instant};

use tower_lsp_server::ls_types::MessageType;

use crate::lsp::outbox::{Notice, Outbox};
use crate::lsp::progress::{Progress, Style};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// A bar for the one file that was saved would only flicker.
const SILENT_START: Duration = Duration::from_millis(500);

pub struct Pass {
    outbox: Outbox,
    started: Instant,
    reported: Instant,
    pub checked: usize,
    progress: Option<Progress>,
}

impl Pass {
    pub fn new(outbox: &Outbox) -> Self {
        Self {
            outbox: outbox.clone(),
            started: Instant::now(),
            reported: Instant::now(),
            checked: 0,
            progress: None,
        }
    }

    pub fn show(&mut self) -> &Progress {
        self.progress.get_or_insert_with(|| {
            Progress::begin(&self.outbox, "Checking CUDA files".into(), Style::Percent)
        })
    }

    pub fn is_report_due(&self) -> bool {
        self.checked == 1 || self.reported.elapsed() >= REPORT_INTERVAL
    }

    pub fn report(&mut self, left: usize) {
        self.reported = Instant::now();
        if self.progress.is_some() || self.started.elapsed() >= SILENT_START {
            let (done, total) = (self.checked, self.checked + left);
            self.show().report(format!("{done}/{total}"), Some((100 * done / total.max(1)) as u32));
        }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        if self.checked > 0 {
            let (count, seconds) = (self.checked, self.started.elapsed().as_secs_f32());
            let message = format!("Checked {count} of the project's files in {seconds:.2} s.");
            self.outbox.send(Notice::Log(MessageType::LOG, message));
        }
    }
}
