//! Each adapter leads a process group, so that what it starts ends with it, also when the harness is interrupted.

#[cfg(unix)]
pub(super) use unix::{kill, spawn};

#[cfg(not(unix))]
pub(super) fn spawn(command: &mut std::process::Command) -> std::io::Result<std::process::Child> {
    command.spawn()
}

#[cfg(not(unix))]
pub(super) fn kill(child: &mut std::process::Child) {
    // An error means that it has ended already.
    let _ = child.kill().and_then(|()| child.wait());
}

#[cfg(unix)]
mod unix {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::sync::{Mutex, MutexGuard, Once};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    fn groups() -> MutexGuard<'static, Vec<u32>> {
        static GROUPS: Mutex<Vec<u32>> = Mutex::new(Vec::new());
        GROUPS.lock().expect("no holder panics")
    }

    pub(in super::super) fn spawn(command: &mut Command) -> io::Result<Child> {
        static WATCH: Once = Once::new();
        WATCH.call_once(kill_all_on_signal);
        let mut groups = groups();
        command.process_group(0).spawn().inspect(|child| groups.push(child.id()))
    }

    pub(in super::super) fn kill(child: &mut Child) {
        groups().retain(|&group| group != child.id());
        kill_group(child.id());
        // An error means that it has been waited for already.
        let _ = child.wait();
    }

    fn kill_group(group: u32) {
        // SAFETY: `killpg` takes no pointers.
        unsafe { libc::killpg(group as libc::pid_t, libc::SIGKILL) };
    }

    /// A terminal's Ctrl-C reaches only the harness's own group.
    fn kill_all_on_signal() {
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM]).expect("these signals can be handled");
        std::thread::spawn(move || {
            for signal in signals.forever() {
                let groups = groups();
                groups.iter().copied().for_each(kill_group);
                // It does not return, so the lock keeps any other adapter from starting.
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
}
