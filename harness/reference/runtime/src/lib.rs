//! Runs compiled DIL programs in a sandbox, and keeps their state.
//!
//! ```text
//! Program, events ─► Session ─► pipe ─► worker process: a realm for each session ─► reconciler
//!                       ▲                                                              │
//!                       └────── Update: operations, actions, errors ◄──────────────────┘
//! ```
//!
//! Guest code runs only in a child process that a watchdog can kill. That process is your own program, started
//! with arguments that make it call [`worker::serve`].
//!
//! ```standalone_crate
//! use dil_runtime::{Options, Pool, PoolOptions, Program};
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     if std::env::args().any(|argument| argument == "worker") {
//!         return Ok(dil_runtime::worker::serve()?);
//!     }
//!     let pool = Pool::new(PoolOptions::new(std::env::current_exe()?, ["worker"]));
//!     let mut session = pool.session(Options::default());
//!     session.set_program(&Program::new(
//!         r#"DIL.render(() => {
//!             const [seats, setSeats] = DIL.useState(8, {key: "seats"});
//!             return __dil.jsx("slider", {value: seats, onChange: setSeats});
//!         })"#,
//!     ))?;
//!
//!     let slider = session.tree().find("slider", 0).unwrap().id();
//!     let update = session.fire(slider, "onChange", &[9.into()])?;
//!     assert_eq!(update.ops[0].to_string(), "SET #1 value = 9");
//!     assert_eq!(session.state().root["seats"], 9);
//!     Ok(())
//! }
//! ```

mod options;
mod pool;
mod process;
mod program;
mod protocol;
mod session;
mod state;
mod update;
pub mod view_state;
mod vocabulary;
pub mod worker;

pub use options::{Clock, Environment, Limits, Options, Theme};
pub use pool::{Pool, PoolOptions};
pub use program::Program;
pub use session::{Error, Session};
pub use state::{ProductionLimit, Scope, Snapshot, ViewState};
pub use update::{Action, ErrorKind, GuestError, Message, MessageKind, Update};
pub use vocabulary::{RENDERED_PROP, RENDERED_PROP_NAME, WIDGET_SLOT};

/// The source of the guest kernel, for running programs in another engine. It declares `createKernel`.
pub const KERNEL: &str = concat!(
    include_str!("guest/kernel/kernel.js"),
    include_str!("guest/kernel/actions.js"),
    include_str!("guest/kernel/clock.js"),
    include_str!("guest/kernel/components.js"),
    include_str!("guest/kernel/hooks.js"),
    include_str!("guest/kernel/messengers.js"),
    include_str!("guest/kernel/report.js"),
    include_str!("guest/kernel/resolver.js"),
    include_str!("guest/kernel/slots.js"),
);

/// The source of what makes a realm fit for a guest, in any engine: the allow-list of globals, and the way to freeze
/// without breaking ordinary code. It declares `createPrelude`.
pub const PRELUDE: &str = include_str!("guest/prelude.js");
