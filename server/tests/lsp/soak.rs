//! Long random sessions. `DEICE_SOAK_EDITS=10000` makes the soak a full one.

use serde_json::{Value, json};
use sysinfo::{Pid, ProcessesToUpdate, System};

use crate::client::{DIAGNOSTICS, frame};
use crate::samples::{ASM, ASM_RULE};
use crate::text::with_code;
use crate::user::User;

const SHORT_SOAK_EDITS: usize = 400;
const EDITS_PER_ROUND: usize = 100;
/// The allocator's noise. A leak of 2 kB for each edit of a full soak is more.
const MAX_GROWTH_BYTES: u64 = 12 << 20;

#[test]
fn after_random_work_every_file_shows_what_a_fresh_server_gives() {
    for seed in 1..=2 {
        let (mut user, mut findings) = (User::new(seed), 0);
        for _ in 0..8 {
            for _ in 0..4 {
                user.edit();
                user.act();
                user.catch_up();
                user.act();
            }
            findings += user.assert_screen_is_fresh().0;
        }
        assert!(findings >= 4, "seed {seed} left too little to compare");
    }
}

fn disturb(user: &mut User, uri: &str) {
    match user.pick(12) {
        0 => {
            let everything =
                json!({"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}});
            let params = json!({"textDocument": {"uri": uri}, "range": everything, "context": {"diagnostics": []}});
            let id = user.client.begin_request("textDocument/codeAction", params);
            user.client.notify("$/cancelRequest", json!({"id": id}));
            user.client.reply_to(id);
        }
        1 => {
            let bad = [
                frame(b"{\"half\": "),
                frame(b"[]"),
                frame(b"\xff\xfe"),
                b"Content-Length: x\r\n\r\n".to_vec(),
            ];
            let index = user.pick(bad.len());
            user.client.send_bytes(&bad[index]);
        }
        2..5 => user.act(),
        5 if user.pick(8) == 0 => {
            let id = user.client.begin_command("deice.triage", &[uri]);
            user.edit();
            user.client.command("deice.cancelTriage", &[]);
            user.client.reply_to(id);
        }
        _ => {}
    }
}

/// A document whose version tells where its finding belongs, so that a stale diagnostic shows.
struct Gauge {
    uri: String,
    sent: i32,
    seen: i64,
}

impl Gauge {
    const PERIOD: i64 = 50;

    fn advance(&mut self, user: &mut User) {
        self.sent += 1;
        let text = "\n".repeat((i64::from(self.sent) % Self::PERIOD) as usize) + ASM;
        user.client.change(&self.uri, self.sent, json!([{"text": text}]));
    }

    fn read(&mut self, messages: &[Value]) {
        for params in
            messages.iter().filter(|it| it["method"] == DIAGNOSTICS).map(|it| &it["params"])
        {
            let Some(version) =
                params["version"].as_i64().filter(|&it| it > 1 && params["uri"] == self.uri)
            else {
                continue;
            };
            assert!(version >= self.seen, "version {version} came after {}", self.seen);
            self.seen = version;
            for finding in with_code(&params["diagnostics"], ASM_RULE) {
                assert_eq!(finding["range"]["start"]["line"], version % Self::PERIOD + 2);
            }
        }
        assert_eq!(self.seen, i64::from(self.sent));
    }
}

/// The server's memory, and how many children it has.
fn usage(server: u32) -> (u64, usize) {
    let (mut system, server) = (System::new().unwrap(), Pid::from_u32(server));
    system.refresh_processes(ProcessesToUpdate::All, true);
    let children = system
        .processes()
        .values()
        .filter(|it| it.parent() == Some(server) && it.thread_kind().is_none());
    (system.process(server).unwrap().memory(), children.count())
}

#[test]
fn a_soak_leaves_no_stale_diagnostic_no_growth_and_no_process() {
    let edits =
        std::env::var("DEICE_SOAK_EDITS").map_or(SHORT_SOAK_EDITS, |count| count.parse().unwrap());
    let mut user = User::new(9);
    let mut gauge = Gauge { uri: user.client.open("gauge.cu", "").0, sent: 1, seen: 0 };
    #[cfg(unix)]
    user.set("nvcc", json!(crate::compilers::endless_nvcc(&user.client)));
    let mut memory = Vec::new();
    for _ in 0..edits / EDITS_PER_ROUND {
        for _ in 0..EDITS_PER_ROUND {
            let uri = user.edit();
            gauge.advance(&mut user);
            disturb(&mut user, &uri);
            // Otherwise the edits would all coalesce, and little would be checked.
            if user.pick(2) == 0 {
                gauge.read(&user.catch_up());
            }
        }
        gauge.read(&user.assert_screen_is_fresh().1);
        let (bytes, children) = usage(user.client.process_id());
        assert_eq!(children, 0);
        #[cfg(unix)]
        crate::compilers::assert_nothing_is_left(&user.client);
        memory.push(bytes);
    }
    let (warm, last) = (memory[memory.len() / 10], memory[memory.len() - 1]);
    println!(
        "{edits} edits: {} kB after a tenth of them, {} kB at the end",
        warm >> 10,
        last >> 10
    );
    assert!(last <= warm + MAX_GROWTH_BYTES, "{memory:?}");
    user.client.request("shutdown", Value::Null);
    user.client.notify("exit", Value::Null);
    assert_eq!(user.client.exit_code(), Some(0));
}
