//! What a stream may not exceed.

/// The most bytes in one event, with its field names and line ends.
pub const EVENT_BYTES: usize = 128 << 20;

/// The deepest JSON in one event: a constant nested as deep as a source may be, and the message round it.
pub const JSON_NESTING: usize = 320;

/// The most segments in an edit's path.
pub const PATH_SEGMENTS: usize = 128;

/// The most lines in a row that are neither part of an event nor a heartbeat.
pub const STRAY_LINES: usize = 10_000;
