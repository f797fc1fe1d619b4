//! The profile: how often each task was called, and the time between its events.

use std::time::{Duration, Instant};

use hashbrown::HashMap;
use indicatif::HumanCount;
use quickstep::{Event, Port};

use super::stack::Stack;

pub struct Profile {
    rows: Vec<Row>,
    row_of_task: HashMap<String, usize>,
    running: Stack<usize>,
    last_event: Instant,
    /// The time spent inside any call. It stands still between queries.
    clock: Duration,
}

#[derive(Default)]
struct Row {
    task: String,
    calls: u64,
    retries: u64,
    failures: u64,
    own: Duration,
    /// With its callees, up to `since`. A recursive task's time is counted once.
    total: Duration,
    since: Duration,
    calls_running: usize,
}

impl Row {
    fn total_at(&self, clock: Duration) -> Duration {
        if self.calls_running > 0 { self.total + (clock - self.since) } else { self.total }
    }

    fn count_running(&mut self, change: isize, clock: Duration) {
        (self.total, self.since) = (self.total_at(clock), clock);
        self.calls_running = self.calls_running.saturating_add_signed(change);
    }
}

impl Profile {
    pub fn new() -> Profile {
        Profile {
            rows: Vec::new(),
            row_of_task: HashMap::new(),
            running: Stack::new(),
            last_event: Instant::now(),
            clock: Duration::ZERO,
        }
    }

    pub fn record(&mut self, event: &Event) {
        if event.port() == Port::Break {
            return;
        }
        let now = Instant::now();
        let spent = now - std::mem::replace(&mut self.last_event, now);
        if let Some(&innermost) = self.running.calls().next_back() {
            self.rows[innermost].own += spent;
            self.clock += spent;
        }
        for ended in self.running.unwind(event) {
            self.rows[ended].count_running(-1, self.clock);
        }
        let index = *self.row_of_task.entry_ref(event.task()).or_insert_with(|| {
            self.rows.push(Row { task: event.task().into(), ..Row::default() });
            self.rows.len() - 1
        });
        let row = &mut self.rows[index];
        if self.running.enter(event, || index) {
            row.count_running(1, self.clock);
        }
        match event.port() {
            Port::Call => row.calls += 1,
            Port::Retry => row.retries += 1,
            Port::Fail => row.failures += 1,
            Port::Enter | Port::Exit | Port::Break => {}
        }
    }

    /// The tasks, costliest first.
    pub fn table(&self) -> String {
        if self.rows.is_empty() {
            return "No task was called, other than built-in ones, so there is no profile.".into();
        }
        let mut rows: Vec<&Row> = self.rows.iter().collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.own));
        let count = |count| HumanCount(count).to_string();
        let milliseconds = |time: Duration| format!("{:.2}", time.as_secs_f64() * 1000.0);
        let share = |time: Duration| time.div_duration_f64(self.clock.max(Duration::from_nanos(1)));
        let line = |[calls, retries, failures, own, share, total, task]: [String; 7]| {
            format!("{calls:>11} {retries:>10} {failures:>10} {own:>9} {share:>6} {total:>9}  {task}")
        };
        let header = ["calls", "retries", "failures", "own ms", "own", "total ms", "task"].map(String::from);
        let body = rows.iter().map(|row| {
            [
                count(row.calls),
                count(row.retries),
                count(row.failures),
                milliseconds(row.own),
                format!("{:.1}%", share(row.own) * 100.0),
                milliseconds(row.total_at(self.clock)),
                row.task.clone(),
            ]
        });
        std::iter::once(header).chain(body).map(line).collect::<Vec<_>>().join("\n")
    }
}
