//! Function ids that last. An id names a place, such as one node's `onClick`, and not a closure.

use rustc_hash::FxHashMap;

use crate::value::Lookup;
use crate::{FunctionId, Value};

#[derive(Debug, Default)]
pub(crate) struct Handlers {
    /// From the id that a host knows to the number that the latest render gave.
    pub current: FxHashMap<FunctionId, FunctionId>,
    pub last_id: FunctionId,
}

impl Handlers {
    /// Gives each function in `new` the id of the one at the same place in `old`, or else a new id.
    pub fn rename(&mut self, new: &mut Value, old: Option<&Value>) {
        match new {
            Value::Function(number) => {
                let id = old.and_then(Value::as_function).unwrap_or_else(|| {
                    self.last_id += 1;
                    self.last_id
                });
                self.current.insert(id, std::mem::replace(number, id));
            }
            Value::Array(items) => {
                let old = old.and_then(Value::as_array).unwrap_or_default();
                for (index, item) in items.iter_mut().enumerate() {
                    self.rename(item, old.get(index));
                }
            }
            Value::Object(entries) => {
                let mut old = Lookup::new(old.and_then(Value::as_object).unwrap_or_default());
                for (index, (name, value)) in entries.iter_mut().enumerate() {
                    self.rename(value, old.get(name, index));
                }
            }
            Value::Element(element) => {
                let old = if let Some(Value::Element(old)) = old { Some(old) } else { None };
                self.rename(&mut element.props, old.map(|old| &old.props));
                self.rename(&mut element.children, old.map(|old| &old.children));
            }
            Value::Fragment(children) => {
                self.rename(children, if let Some(Value::Fragment(old)) = old { Some(old) } else { None });
            }
            _ => {}
        }
    }
}
