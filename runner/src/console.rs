//! All printing. Unlike `println!`, it survives a closed pipe.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// How often a spinner turns.
const TICK: Duration = Duration::from_millis(120);

/// The bar that notes must be printed above.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Whether something that the command was to write has been lost.
static HAS_LOST: AtomicBool = AtomicBool::new(false);

/// A line of the command's result, on standard output.
pub(crate) fn result(line: impl Display) {
    clear_of_bar(|| heed("standard output", writeln!(io::stdout(), "{line}")));
}

/// A line about the work itself, on standard error.
pub(crate) fn note(line: impl Display) {
    clear_of_bar(|| heed("standard error", writeln!(io::stderr(), "{line}")));
}

/// Tells of the first write to a `stream` that failed. The command goes on, so that its files are still made.
pub(crate) fn heed(stream: &str, written: io::Result<()>) {
    // A reader that has left, such as `head`, wants no more and no complaint.
    if let Some(cause) = written.err().filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe)
        && !HAS_LOST.swap(true, Ordering::Relaxed)
    {
        let _ = writeln!(io::stderr(), "error: cannot write to {stream}: {cause}");
    }
}

/// Whether all that was printed since the last call got through.
pub(crate) fn finish() -> bool {
    heed("standard output", io::stdout().flush());
    !HAS_LOST.swap(false, Ordering::Relaxed)
}

fn clear_of_bar(print: impl FnOnce()) {
    match &*BAR.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

/// Does `work`, whose notes from any thread stay clear of `bar`, and then takes the bar away. If
/// a bar is showing already, that one stays and this one is hidden.
pub(crate) fn under<T>(bar: &ProgressBar, work: impl FnOnce() -> T) -> T {
    let mut shown = BAR.lock().unwrap_or_else(PoisonError::into_inner);
    if shown.is_some() {
        drop(shown);
        bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
        return work();
    }
    *shown = Some(bar.clone());
    drop(shown);
    let outcome = work();
    bar.finish_and_clear();
    *BAR.lock().unwrap_or_else(PoisonError::into_inner) = None;
    outcome
}

/// A bar that counts frames. Like every bar, it is drawn only if standard error is a terminal.
pub(crate) fn frame_bar(frames: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("frame {pos}/{len} {wide_bar} {eta}");
    ProgressBar::new(frames as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Does `work` of unknown length under a spinner that says what it is.
pub(crate) fn busy<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {msg} {elapsed}");
    let bar =
        ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
    let bar = bar.with_message(doing);
    under(&bar, || {
        if !bar.is_hidden() {
            bar.enable_steady_tick(TICK);
        }
        work()
    })
}

/// Something that was repaired, guessed or skipped.
pub(crate) fn warn(warning: impl Display) {
    note(format_args!("warning: {warning}"));
}

/// Whether standard error takes colours.
pub(crate) fn is_coloured() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// A path as it is typed in a command: in quotes unless it is one plain word.
pub(crate) fn quoted(path: &str) -> String {
    let is_plain = |letter: char| !letter.is_whitespace() && !letter.is_control() && letter != '"';
    if !path.starts_with('#') && path.chars().all(is_plain) {
        path.to_owned()
    } else {
        serde_json::Value::from(path).to_string()
    }
}
