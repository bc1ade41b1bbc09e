//! Ctrl-C ends the program at once, except while files are being written, when it waits for them.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// A program that embeds the runner keeps its own handlers.
static OWNS_SIGNALS: AtomicBool = AtomicBool::new(false);

static GATE: LazyLock<Gate> = LazyLock::new(|| {
    let gate = Gate { is_open: Arc::new(true.into()), ..Gate::default() };
    for signal in [SIGINT, SIGTERM].into_iter().filter(|_| OWNS_SIGNALS.load(SeqCst)) {
        // Without handlers, outputs are still whole: a hidden temporary file may be left, and no more.
        let _ = flag::register_conditional_default(signal, gate.is_open.clone())
            .and_then(|_| flag::register_usize(signal, gate.held_back.clone(), signal as usize))
            .and_then(|_| flag::register_conditional_default(signal, gate.is_open.clone()));
    }
    gate
});

#[derive(Default)]
struct Gate {
    writers: Mutex<usize>,
    emptied: Condvar,
    /// Whether a signal acts at once. It is read again after one is noted, in case it opened in between.
    is_open: Arc<AtomicBool>,
    /// The signal that is waiting, or zero.
    held_back: Arc<AtomicUsize>,
}

/// Says that the process is the command line. Call it before anything is written.
pub(crate) fn own_signals() {
    OWNS_SIGNALS.store(true, SeqCst);
}

/// While one of these lives, an interruption waits.
pub(crate) struct Deferred(());

pub(crate) fn defer() -> Deferred {
    let writers = GATE.writers.lock().unwrap_or_else(PoisonError::into_inner);
    // Writers that overlap must not hold a signal back for ever.
    let writers =
        GATE.emptied.wait_while(writers, |writers| *writers > 0 && GATE.held_back.load(SeqCst) != 0);
    let mut writers = writers.unwrap_or_else(PoisonError::into_inner);
    *writers += 1;
    GATE.is_open.store(false, SeqCst);
    Deferred(())
}

/// Ends the program with success, as soon as no file is being written.
#[cfg(feature = "viewer")]
pub(crate) fn exit() -> ! {
    let writers = GATE.writers.lock().unwrap_or_else(PoisonError::into_inner);
    let _none = GATE.emptied.wait_while(writers, |writers| *writers > 0);
    std::process::exit(0)
}

impl Drop for Deferred {
    fn drop(&mut self) {
        let mut writers = GATE.writers.lock().unwrap_or_else(PoisonError::into_inner);
        *writers -= 1;
        if *writers == 0 {
            GATE.is_open.store(true, SeqCst);
            if let signal @ 1.. = GATE.held_back.swap(0, SeqCst) {
                let _ = low_level::emulate_default_handler(signal as i32);
            }
            GATE.emptied.notify_all();
        }
    }
}
