//! Copying an element's props out of the engine.

use dil_reconciler::{Props, Str, Value as Prop, ValueElement};
use rquickjs::{Atom, Function, Object, Value, qjs};

use super::{Held, Parts, Result, Stop, VALUE_BYTES, Walk};
use crate::Limits;
use crate::vocabulary::is_host_component;
use crate::worker::plan::Callable;

impl Walk<'_> {
    pub(super) fn props(&mut self, props: &Object<'static>, out: &mut Props) -> Result<Held> {
        let mut held = Vec::new();
        let entries = props.props::<Atom, Value>();
        if entries.len() > Limits::PROPS {
            return Err(Stop::Limit(format!("an element has more than {} props", Limits::PROPS)));
        }
        out.reserve_exact(entries.len());
        for entry in entries {
            let (name, value) = entry?;
            if name == self.fields.key || name == self.fields.children {
                continue;
            }
            let name = self.strings.name(&name)?;
            self.prop(name, value, out, &mut held)?;
        }
        Ok(held)
    }

    pub(super) fn prop(
        &mut self,
        name: Str,
        value: Value<'static>,
        out: &mut Props,
        held: &mut Held,
    ) -> Result<()> {
        self.spend(name.len())?;
        match value.as_object() {
            Some(object) if self.tag(object)? == self.kernel.element_tag => held.push((name, value)),
            _ => out.push((name, self.value(&value, 0)?)),
        }
        Ok(())
    }

    fn name(&mut self, atom: &Atom<'static>) -> Result<Str> {
        let name = self.strings.name(atom)?;
        self.spend(name.len())?;
        Ok(name)
    }

    /// A date becomes its ISO string, a BigInt its digits, and any other object its own enumerable properties.
    pub(super) fn value(&mut self, value: &Value<'static>, depth: usize) -> Result<Prop> {
        self.spend(VALUE_BYTES)?;
        if value.is_string() || value.is_big_int() {
            return Ok(Prop::String(self.text(value)?));
        } else if let Some(number) = value.as_number() {
            return Ok(Prop::Number(number));
        } else if let Some(flag) = value.as_bool() {
            return Ok(Prop::Bool(flag));
        }
        let Some(object) = value.as_object() else {
            return Ok(if value.is_null() { Prop::Null } else { Prop::Undefined });
        };
        if depth >= Limits::VALUE_DEPTH {
            return Err(Stop::Limit(format!(
                "a prop holds itself, or nests more than {} deep",
                Limits::VALUE_DEPTH
            )));
        }
        if let Some(items) = value.as_array() {
            let items = (0..items.len()).map(|index| self.value(&items.get(index)?, depth + 1));
            return items.collect::<Result<_>>().map(Prop::Array);
        }
        if value.is_function() {
            return Ok(self.function(Callable::Made(value.clone())));
        }
        // SAFETY: it only reads the class of a value that is alive.
        if unsafe { qjs::JS_IsDate(value.as_raw()) } {
            let iso = object.get::<_, Function>("toJSON")?.call((rquickjs::function::This(value),))?;
            return self.value(&iso, depth + 1);
        }
        let tag = self.tag(object)?;
        if tag == self.kernel.messenger_tag {
            return Ok(Prop::Messenger(self.text(&object.get("channel")?)?));
        }
        if tag == self.kernel.element_tag {
            return self.element_value(self.parts(object)?, depth + 1);
        }
        let entries = object.props::<Atom, Value>().map(|entry| {
            let (name, value) = entry?;
            Ok((self.name(&name)?, self.value(&value, depth + 1)?))
        });
        entries.collect::<Result<_>>().map(Prop::Object)
    }

    pub(super) fn function(&mut self, function: Callable) -> Prop {
        self.rendered.handlers.push(function);
        Prop::Function(self.rendered.handlers.len() as u32 - 1)
    }

    /// No component is called or resolved here: of anything but a native element, only the children are kept.
    fn element_value(&mut self, parts: Parts, depth: usize) -> Result<Prop> {
        let children = self.value(&parts.children, depth)?;
        let type_name =
            parts.type_value.is_string().then(|| self.strings.text(&parts.type_value)).transpose()?;
        let Some(type_name) = type_name.filter(|name| self.types.contains(name) && !is_host_component(name))
        else {
            return Ok(Prop::Fragment(Box::new(children)));
        };
        let props = parts.props.map_or(Ok(Prop::Object(Vec::new())), |props| self.value(&props, depth))?;
        Ok(Prop::Element(Box::new(ValueElement { type_name, props, children })))
    }
}
