use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Batch, code, tag};
use crate::{Op, Str, Value};

/// Encodes the batches of one program. Its table of types only grows.
#[derive(Debug, Default)]
pub struct Encoder {
    types: Vec<Str>,
    type_ids: FxHashMap<Str, u32>,
}

impl Encoder {
    /// Encodes one batch.
    pub fn encode(&mut self, ops: &[Op]) -> Batch {
        let descriptor = Vec::with_capacity(ops.len() * 16);
        let indexes = FxHashMap::with_capacity_and_hasher(ops.len().min(1024) / 4, FxBuildHasher);
        let mut writer = Writer { encoder: self, descriptor, strings: vec![], indexes };
        ops.iter().for_each(|op| writer.op(op));
        let Writer { descriptor, strings, .. } = writer;
        Batch {
            descriptor_size: descriptor.len(),
            descriptor,
            attached_values: strings,
            types: self.types.clone(),
        }
    }
}

struct Writer<'a> {
    encoder: &'a mut Encoder,
    descriptor: Vec<u8>,
    strings: Vec<Value>,
    indexes: FxHashMap<&'a str, u32>,
}

impl<'a> Writer<'a> {
    fn op(&mut self, op: &'a Op) {
        match op {
            Op::Create { node, type_name } => self.words([code::CREATE, *node]).type_id(type_name),
            Op::CreateText { node, text } => self.words([code::CREATE_TEXT, *node]).string(text),
            Op::Destroy { node } => self.words([code::DESTROY, *node]),
            Op::Place { node, parent, index } => self.words([code::PLACE, *node, *parent, *index]),
            Op::Set { node, name, value } => self.words([code::SET, *node]).string(name).value(value),
            Op::SetText { node, text } => self.words([code::SET_TEXT, *node]).string(text),
            Op::SetChildren { node, value } => self.words([code::SET_CHILDREN, *node]).value(value),
        };
    }

    fn value(&mut self, value: &'a Value) -> &mut Self {
        match value {
            Value::Undefined => self.words([tag::UNDEFINED]),
            Value::Null => self.words([tag::NULL]),
            Value::Bool(flag) => self.words([if *flag { tag::TRUE } else { tag::FALSE }]),
            Value::Number(number) => {
                self.words([tag::NUMBER]).descriptor.extend(number.to_le_bytes());
                self
            }
            Value::String(text) => self.words([tag::STRING]).string(text),
            Value::Array(items) => {
                items.iter().fold(self.words([tag::ARRAY, items.len() as u32]), Self::value)
            }
            Value::Object(entries) => {
                self.words([tag::OBJECT, entries.len() as u32]);
                entries.iter().fold(self, |writer, (name, value)| writer.string(name).value(value))
            }
            Value::Function(id) => self.words([tag::FUNCTION, *id]),
            Value::Element(element) => self
                .words([tag::ELEMENT])
                .type_id(&element.type_name)
                .value(&element.props)
                .value(&element.children),
            Value::Fragment(children) => self.words([tag::FRAGMENT]).value(children),
            Value::Messenger(channel) => self.words([tag::MESSENGER]).string(channel),
        }
    }

    fn string(&mut self, text: &'a Str) -> &mut Self {
        let index = *self.indexes.entry(text).or_insert_with(|| {
            self.strings.push(Value::String(text.clone()));
            self.strings.len() as u32 - 1
        });
        self.words([index])
    }

    fn type_id(&mut self, type_name: &Str) -> &mut Self {
        let Encoder { types, type_ids } = &mut *self.encoder;
        let id = *type_ids.entry(type_name.clone()).or_insert_with(|| {
            types.push(type_name.clone());
            types.len() as u32
        });
        self.words([id])
    }

    fn words<const N: usize>(&mut self, words: [u32; N]) -> &mut Self {
        self.descriptor.extend_from_slice(words.map(u32::to_le_bytes).as_flattened());
        self
    }
}
