//! Production's binary form of a batch: little-endian 32-bit words, a string table and a table of types.

mod decode;
mod encode;

pub use decode::DecodeError;
pub use encode::Encoder;

use crate::{Str, Value};

/// The operations of one render, encoded.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Batch {
    /// Each operation's code, then its operands.
    pub descriptor: Vec<u8>,
    /// How many bytes of the descriptor are used.
    pub descriptor_size: usize,
    /// This batch's strings in order of first use, and any values that have no tag of their own.
    pub attached_values: Vec<Value>,
    /// Every type that the encoder has met. The first has the id 1.
    pub types: Vec<Str>,
}

mod code {
    pub const CREATE: u32 = 1;
    pub const CREATE_TEXT: u32 = 2;
    pub const DESTROY: u32 = 3;
    pub const PLACE: u32 = 4;
    pub const SET: u32 = 5;
    pub const SET_TEXT: u32 = 6;
    pub const SET_CHILDREN: u32 = 7;
}

mod tag {
    pub const UNDEFINED: u32 = 0;
    pub const NULL: u32 = 1;
    pub const FALSE: u32 = 2;
    pub const TRUE: u32 = 3;
    pub const NUMBER: u32 = 4;
    pub const STRING: u32 = 5;
    pub const ARRAY: u32 = 6;
    pub const OBJECT: u32 = 7;
    pub const FUNCTION: u32 = 8;
    pub const ELEMENT: u32 = 9;
    pub const FRAGMENT: u32 = 10;
    pub const ATTACHED: u32 = 11;
    pub const MESSENGER: u32 = 12;
}
