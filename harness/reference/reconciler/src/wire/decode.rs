use super::{Batch, code, tag};
use crate::{MAX_VALUE_DEPTH, Op, Str, Value, ValueElement};

/// Why a batch cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum DecodeError {
    #[error("the size {0} is past the descriptor's end, or not a multiple of 4")]
    Size(usize),
    #[error("the descriptor ends inside an operation")]
    Truncated,
    #[error("{0} is not an operation's code")]
    UnknownCode(u32),
    #[error("{0} is not a value's tag")]
    UnknownTag(u32),
    #[error("there is no attached value {0}")]
    NoAttachedValue(u32),
    #[error("attached value {0} is not a string")]
    NotAString(u32),
    #[error("there is no type {0}")]
    NoType(u32),
    #[error("a value nests more than {MAX_VALUE_DEPTH} deep")]
    TooDeep,
}

impl Batch {
    /// Reads the operations. Whether they are possible is for [`crate::Tree::apply`] to say.
    pub fn decode(&self) -> Result<Vec<Op>, DecodeError> {
        let used = self.descriptor.get(..self.descriptor_size).filter(|used| used.len().is_multiple_of(4));
        let mut reader = Reader { batch: self, rest: used.ok_or(DecodeError::Size(self.descriptor_size))? };
        let mut ops = Vec::with_capacity(reader.rest.len() / 16);
        while !reader.rest.is_empty() {
            ops.push(reader.op()?);
        }
        Ok(ops)
    }
}

struct Reader<'a> {
    batch: &'a Batch,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    fn op(&mut self) -> Result<Op, DecodeError> {
        Ok(match self.word()? {
            code::CREATE => Op::Create { node: self.word()?, type_name: self.type_name()? },
            code::CREATE_TEXT => Op::CreateText { node: self.word()?, text: self.string()? },
            code::DESTROY => Op::Destroy { node: self.word()? },
            code::PLACE => Op::Place { node: self.word()?, parent: self.word()?, index: self.word()? },
            code::SET => Op::Set { node: self.word()?, name: self.string()?, value: self.value(0)? },
            code::SET_TEXT => Op::SetText { node: self.word()?, text: self.string()? },
            code::SET_CHILDREN => Op::SetChildren { node: self.word()?, value: self.value(0)? },
            other => return Err(DecodeError::UnknownCode(other)),
        })
    }

    /// A stated length reserves nothing: memory is taken only for items that are there.
    fn value(&mut self, depth: usize) -> Result<Value, DecodeError> {
        if depth > MAX_VALUE_DEPTH {
            return Err(DecodeError::TooDeep);
        }
        let depth = depth + 1;
        Ok(match self.word()? {
            tag::UNDEFINED => Value::Undefined,
            tag::NULL => Value::Null,
            tag::FALSE => Value::Bool(false),
            tag::TRUE => Value::Bool(true),
            tag::NUMBER => Value::Number(f64::from_le_bytes(self.bytes()?)),
            tag::STRING => Value::String(self.string()?),
            tag::ARRAY => {
                Value::Array((0..self.word()?).map(|_| self.value(depth)).collect::<Result<_, _>>()?)
            }
            tag::OBJECT => Value::Object(
                (0..self.word()?)
                    .map(|_| Ok((self.string()?, self.value(depth)?)))
                    .collect::<Result<_, _>>()?,
            ),
            tag::FUNCTION => Value::Function(self.word()?),
            tag::ELEMENT => Value::Element(Box::new(ValueElement {
                type_name: self.type_name()?,
                props: self.value(depth)?,
                children: self.value(depth)?,
            })),
            tag::FRAGMENT => Value::Fragment(Box::new(self.value(depth)?)),
            tag::ATTACHED => self.attached()?.1.clone(),
            tag::MESSENGER => Value::Messenger(self.string()?),
            other => return Err(DecodeError::UnknownTag(other)),
        })
    }

    fn attached(&mut self) -> Result<(u32, &'a Value), DecodeError> {
        let index = self.word()?;
        Ok((
            index,
            self.batch.attached_values.get(index as usize).ok_or(DecodeError::NoAttachedValue(index))?,
        ))
    }

    fn string(&mut self) -> Result<Str, DecodeError> {
        match self.attached()? {
            (_, Value::String(text)) => Ok(text.clone()),
            (index, _) => Err(DecodeError::NotAString(index)),
        }
    }

    fn type_name(&mut self) -> Result<Str, DecodeError> {
        let id = self.word()?;
        self.batch.types.get((id as usize).wrapping_sub(1)).cloned().ok_or(DecodeError::NoType(id))
    }

    fn word(&mut self) -> Result<u32, DecodeError> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or(DecodeError::Truncated)?;
        self.rest = rest;
        Ok(*bytes)
    }
}
