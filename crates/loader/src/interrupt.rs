//! Defers Ctrl-C until the temporary files of the running operations are removed.

use std::ffi::c_int;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// SIGHUP is not included, because a handler would override `nohup`.
const DEFERRED_SIGNALS: [c_int; 2] = [SIGINT, SIGTERM];

/// `None` until the first use. A handler cannot be removed, so it emulates the default action between uses.
static HANDLERS: Mutex<Option<SignalHandlers>> = Mutex::new(None);

struct SignalHandlers {
    is_interruptible: Arc<AtomicBool>,
    /// The last signal that was received, or 0.
    pending_signal: Arc<AtomicUsize>,
    guard_count: usize,
}

/// While a guard exists on any thread, SIGINT and SIGTERM terminate the process only when the last one is dropped.
///
/// Blocking the signals would not be sufficient, because any other thread of the process could receive them.
pub(crate) struct InterruptGuard(());

impl InterruptGuard {
    /// Fails if a signal is deferred already, so that new operations do not delay it.
    pub(crate) fn new() -> io::Result<Self> {
        let mut slot = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
        let handlers = match &mut *slot {
            Some(handlers) => handlers,
            slot => slot.insert(SignalHandlers::install()?),
        };
        if handlers.pending_signal.load(Ordering::SeqCst) != 0 {
            return Err(io::ErrorKind::Interrupted.into());
        }
        handlers.guard_count += 1;
        handlers.is_interruptible.store(false, Ordering::SeqCst);
        Ok(Self(()))
    }
}

impl Drop for InterruptGuard {
    fn drop(&mut self) {
        let mut slot = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
        let handlers = slot.as_mut().expect("the guard has installed the handlers");
        handlers.guard_count -= 1;
        if handlers.guard_count == 0 {
            handlers.is_interruptible.store(true, Ordering::SeqCst);
            if let signal @ 1.. = handlers.pending_signal.load(Ordering::SeqCst) {
                _ = low_level::emulate_default_handler(signal as c_int);
            }
        }
    }
}

impl SignalHandlers {
    fn install() -> io::Result<Self> {
        let handlers = Self { is_interruptible: Arc::new(true.into()), pending_signal: Arc::default(), guard_count: 0 };
        for signal in DEFERRED_SIGNALS {
            // The signal is recorded before the flag is tested, so none is lost while the flag changes.
            flag::register_usize(signal, Arc::clone(&handlers.pending_signal), signal as usize)?;
            flag::register_conditional_default(signal, Arc::clone(&handlers.is_interruptible))?;
        }
        Ok(handlers)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::env;
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::*;

    /// Set in the child process, to `during` or `after`.
    const PHASE_VARIABLE: &str = "MCPG_TEST_SIGNAL_PHASE";

    fn raise_interrupt_in_phase(phase: &str) -> io::Result<()> {
        let raise_if = |is_selected| if is_selected { low_level::raise(SIGINT) } else { Ok(()) };
        let (first_guard, last_guard) = (InterruptGuard::new()?, InterruptGuard::new()?);
        raise_if(phase == "during")?;
        drop(first_guard);
        eprint!("completed");
        drop(last_guard);
        raise_if(phase == "after").inspect(|()| eprint!(" and continued"))
    }

    #[test]
    fn interrupt_terminates_process_only_outside_operation() -> io::Result<()> {
        if let Ok(phase) = env::var(PHASE_VARIABLE) {
            return raise_interrupt_in_phase(&phase);
        }
        for phase in ["during", "after"] {
            let arguments = ["interrupt_terminates_process_only_outside_operation", "--no-capture"];
            let output = Command::new(env::current_exe()?).args(arguments).env(PHASE_VARIABLE, phase).output()?;
            assert_eq!((output.status.signal(), output.stderr.as_slice()), (Some(SIGINT), &b"completed"[..]));
        }
        Ok(())
    }
}
