//! What a session is told about its surroundings, and how far it may go.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::ViewState;

/// How a session starts.
#[derive(Debug, Clone)]
pub struct Options {
    /// Saved state to start from.
    pub state: ViewState,
    /// What `Date` and `useNow` read.
    pub clock: Clock,
    /// The default locale, such as `en-US`.
    pub locale: String,
    /// The time zone, such as `UTC` or `Asia/Tokyo`.
    pub time_zone: String,
    /// What the environment hooks return.
    pub environment: Environment,
    /// How far a program may go.
    pub limits: Limits,
}

/// A session's clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Clock {
    /// The machine's.
    #[default]
    System,
    /// Stopped at this many milliseconds since 1970, until [`crate::Session::advance`] moves it. `Math.random` then
    /// gives the same numbers in every session.
    Pinned(i64),
}

/// The surroundings that a program can ask about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment {
    /// For `useTheme`.
    pub theme: Theme,
    /// In CSS pixels, for `useBreakpoint`.
    pub width: u32,
    /// For `useIsMobile`. It cannot change in a session.
    pub is_mobile: bool,
}

/// A colour scheme.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// Dark on light.
    #[default]
    Light,
    /// Light on dark.
    Dark,
}

/// How far one program may go. Passing a limit is a [`crate::GuestError`], and harms nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// How long guest code may run for one input, with the renders, effects and promises that follow from it.
    pub deadline: Duration,
    /// The size of the guest's heap.
    pub memory_bytes: usize,
    /// The size of the guest's stack. More than 16 MiB means no limit but the worker's own death.
    pub stack_bytes: usize,
    /// The size in memory of one rendered tree, and the size of the state and actions that one input gives.
    pub output_bytes: usize,
}

impl Limits {
    /// How deep rendered elements may nest.
    pub const ELEMENT_DEPTH: usize = 640;
    /// How deep elements, components, fragments and arrays may nest, counted together.
    pub const RENDER_DEPTH: usize = 2048;
    /// How deep a prop's value may nest.
    pub const VALUE_DEPTH: usize = 48;
    /// How many props one element may have.
    pub const PROPS: usize = 256;
}

impl Default for Limits {
    fn default() -> Self {
        let deadline = Duration::from_secs(2);
        Self { deadline, memory_bytes: 256 << 20, stack_bytes: 8 << 20, output_bytes: 128 << 20 }
    }
}

impl Default for Environment {
    /// Light, and as wide as ChatGPT's column on a desktop.
    fn default() -> Self {
        Self { theme: Theme::Light, width: 768, is_mobile: false }
    }
}

impl Environment {
    /// As the kernel takes it.
    pub(crate) fn to_json(self) -> serde_json::Value {
        const BREAKPOINTS: [(&str, u32); 6] =
            [("xs", 380), ("sm", 576), ("md", 768), ("lg", 1024), ("xl", 1280), ("2xl", 1536)];
        let active = BREAKPOINTS.iter().filter(|(_, least)| self.width >= *least).map(|(name, _)| name);
        serde_json::json!({"theme": self.theme, "breakpoints": Vec::from_iter(active), "isMobile": self.is_mobile})
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            state: ViewState::default(),
            clock: Clock::System,
            locale: "en-US".to_owned(),
            time_zone: "UTC".to_owned(),
            environment: Environment::default(),
            limits: Limits::default(),
        }
    }
}
