//! One render: from the guest's elements to the reconciler's nodes, calling components on the way.
//!
//! Any read may run a getter or a proxy's trap, so each part of a value is read once and copied.

mod place;
mod props;
mod statics;

use std::rc::Rc;

use dil_reconciler::{Element, Key, Node, Str};
use rquickjs::convert::Coerced;
use rquickjs::{Atom, Ctx, Function, Object, Value};

use self::place::{Place, mix};
use self::statics::Statics;
use super::Types;
use super::realm::Kernel;
use super::strings::{self, Strings};
use crate::vocabulary::is_host_component;
use crate::{Limits, RENDERED_PROP, RENDERED_PROP_NAME};

/// What an element costs against the output limit, apart from its props and children.
const NODE_BYTES: usize = 128;
/// What any value costs. Values that draw nothing cost too, since one array can hold another a great many times.
const VALUE_BYTES: usize = 32;

/// Why a render was given up.
pub(super) enum Stop {
    /// The exception is pending in the context.
    Thrown,
    Limit(String),
}

type Result<T> = std::result::Result<T, Stop>;

impl Stop {
    fn too_deep() -> Self {
        let (elements, all) = (Limits::ELEMENT_DEPTH, Limits::RENDER_DEPTH);
        Self::Limit(format!("the tree nests more than {elements} elements, or {all} levels in all"))
    }
}

impl From<rquickjs::Error> for Stop {
    fn from(error: rquickjs::Error) -> Self {
        if error.is_exception() { Self::Thrown } else { Self::Limit(error.to_string()) }
    }
}

/// What a render gives.
#[derive(Default)]
pub(super) struct Rendered {
    pub nodes: Vec<Node>,
    /// The number in a function value is its index here.
    pub handlers: Vec<Function<'static>>,
    /// The first few types that were left out.
    pub unknown_types: Vec<Str>,
}

/// What is kept from one render to the next.
pub(super) struct Walker {
    pub types: Rc<Types>,
    strings: Strings,
    statics: Statics,
    fields: Fields,
}

struct Fields {
    tag: Atom<'static>,
    type_name: Atom<'static>,
    props: Atom<'static>,
    children: Atom<'static>,
    key: Atom<'static>,
    output: Atom<'static>,
    text: Atom<'static>,
    constants: Atom<'static>,
}

/// Where a child is, in every sense that matters.
#[derive(Clone, Copy)]
struct Site<'a> {
    /// The list that holds it, and its index there.
    list: Place,
    index: usize,
    /// The kernel's instance for the nearest component above, or null.
    owner: &'a Value<'static>,
    /// The elements between that component and here, hashed.
    trail: u64,
    /// The nearest key between that component and here.
    key: Option<&'a Value<'static>>,
    element_depth: usize,
    depth: usize,
}

/// A guest's element, with its parts read.
struct Parts {
    type_value: Value<'static>,
    props: Option<Object<'static>>,
    children: Value<'static>,
}

struct Walk<'a> {
    kernel: &'a Kernel,
    types: &'a Types,
    strings: &'a mut Strings,
    statics: &'a mut Statics,
    fields: &'a Fields,
    output_bytes: usize,
    spent: usize,
    rendered: Rendered,
}

impl Walker {
    pub fn new(ctx: &Ctx<'static>, types: Rc<Types>) -> rquickjs::Result<Self> {
        let atom = |name| Atom::from_str(ctx.clone(), name);
        let fields = Fields {
            tag: atom("$$dil")?,
            type_name: atom("type")?,
            props: atom("props")?,
            children: atom("children")?,
            key: atom("key")?,
            output: atom("output")?,
            text: atom("text")?,
            constants: atom("constants")?,
        };
        Ok(Self { types, strings: Strings::default(), statics: Statics::default(), fields })
    }

    pub fn render(&mut self, kernel: &Kernel, output_bytes: usize) -> Result<Rendered> {
        let root: Value = kernel.root.call(())?;
        let Self { types, strings, statics, fields } = self;
        let mut walk = Walk {
            kernel,
            types,
            strings,
            statics,
            fields,
            output_bytes,
            spent: 0,
            rendered: Rendered::default(),
        };
        let owner = &Value::new_null(root.ctx().clone());
        let mut nodes = Vec::new();
        let outcome = walk.child(&root, Site::root(owner), &mut nodes);
        let rendered = Rendered { nodes, ..walk.rendered };
        self.strings.sweep();
        self.statics.sweep();
        outcome.map(|()| rendered)
    }
}

impl<'a> Site<'a> {
    fn root(owner: &'a Value<'static>) -> Self {
        Self { list: Place::default(), index: 0, owner, trail: 0, key: None, element_depth: 0, depth: 0 }
    }

    fn place(self) -> Place {
        self.list.at(self.index)
    }

    /// The first site in what stands at `place` and adds no node of its own.
    fn inside(self, place: Place) -> Self {
        Self { list: place, index: 0, depth: self.depth + 1, ..self }
    }

    /// The first site in an element.
    fn under(self, place: Place, type_name: &str) -> Self {
        let trail = mix(self.trail, (place.key(), type_name));
        Self { trail, element_depth: self.element_depth + 1, ..self.inside(Place::default()) }
    }
}

impl Walk<'_> {
    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent += bytes;
        if self.spent > self.output_bytes {
            return Err(Stop::Limit(format!("the tree takes more than {} bytes", self.output_bytes)));
        }
        Ok(())
    }

    fn child(&mut self, value: &Value<'static>, site: Site, out: &mut Vec<Node>) -> Result<()> {
        self.spend(VALUE_BYTES)?;
        if site.depth > Limits::RENDER_DEPTH || site.element_depth > Limits::ELEMENT_DEPTH {
            return Err(Stop::too_deep());
        }
        if value.is_null() || value.is_undefined() || value.is_bool() {
            return Ok(());
        }
        if let Some(object) = value.as_object() {
            if self.reuse_static(value, site, out)? {
                return Ok(());
            } else if value.is_array() {
                return self.list(value, site.inside(site.place()), out);
            } else if value.is_function() {
                return self.component(value, site.place(), site, out);
            }
            let tag = self.tag(object)?;
            if tag == self.kernel.element_tag {
                return self.element(value, self.parts(object)?, site, out);
            } else if tag == self.kernel.static_tag {
                return self.build_static(object, site, out);
            }
        }
        let text = self.text(value)?;
        self.spend(NODE_BYTES)?;
        out.push(Node::Text(text, Some(site.place().key())));
        Ok(())
    }

    /// `String(value)`.
    fn text(&mut self, value: &Value<'static>) -> Result<Str> {
        let text = if value.is_string() {
            self.strings.text(value)?
        } else if let Some(symbol) = value.as_symbol() {
            format!("Symbol({})", symbol.description()?.get::<Option<String>>()?.unwrap_or_default()).into()
        } else {
            strings::convert(value.get::<Coerced<rquickjs::String>>()?.0)?
        };
        self.spend(text.len())?;
        Ok(text)
    }

    /// Walks an array's items from `first` on, or any other value as the only item.
    fn list(&mut self, items: &Value<'static>, first: Site, out: &mut Vec<Node>) -> Result<()> {
        let Some(items) = items.as_array() else { return self.child(items, first, out) };
        let length = items.len();
        out.reserve(length.min(1024));
        (0..length).try_for_each(|index| self.child(&items.get(index)?, Site { index, ..first }, out))
    }

    /// What the kernel marks its own kinds of object with.
    fn tag(&self, object: &Object<'static>) -> Result<Value<'static>> {
        Ok(object.get(self.fields.tag.clone())?)
    }

    fn parts(&self, element: &Object<'static>) -> Result<Parts> {
        let field = |name: &Atom<'static>| element.get::<_, Value>(name.clone());
        let (type_value, props) = (field(&self.fields.type_name)?, field(&self.fields.props)?.into_object());
        Ok(Parts { type_value, props, children: field(&self.fields.children)? })
    }

    fn element(
        &mut self,
        element: &Value<'static>,
        parts: Parts,
        site: Site,
        out: &mut Vec<Node>,
    ) -> Result<()> {
        let key =
            parts.props.as_ref().map(|props| props.get::<_, Value>(self.fields.key.clone())).transpose()?;
        let key = key.filter(|key| key.is_string() || key.is_number());
        let (place, site) = match &key {
            Some(key) => {
                let hashed = Key::of((key.is_string(), self.text(key)?));
                (site.list.keyed(hashed), Site { key: Some(key), ..site })
            }
            None => (site.place(), site),
        };
        if parts.type_value.is_string() {
            self.named(parts, place, site, out)
        } else if parts.type_value == self.kernel.fragment {
            self.list(&self.children_of(&parts)?, site.inside(place), out)
        } else if parts.type_value.is_function() {
            self.component(element, place, site, out)
        } else {
            self.leave_out(parts.type_value.type_name().into());
            Ok(())
        }
    }

    /// A `children` prop counts where the call gave none.
    fn children_of(&self, parts: &Parts) -> Result<Value<'static>> {
        Ok(match &parts.props {
            Some(props) if parts.children.as_array().is_some_and(|children| children.is_empty()) => {
                props.get(self.fields.children.clone())?
            }
            _ => parts.children.clone(),
        })
    }

    fn component(
        &mut self,
        element: &Value<'static>,
        place: Place,
        site: Site,
        out: &mut Vec<Node>,
    ) -> Result<()> {
        // A JavaScript number holds 53 bits.
        let position = (mix(site.trail, place.key()) >> 11) as f64;
        let instance: Object = self.kernel.enter.call((site.owner, position, site.key, element))?;
        let output = instance.get(self.fields.output.clone())?;
        self.child(&output, Site { owner: &instance, trail: 0, key: None, ..site.inside(place) }, out)
    }

    fn named(&mut self, mut parts: Parts, place: Place, site: Site, out: &mut Vec<Node>) -> Result<()> {
        let type_name = self.strings.text(&parts.type_value)?;
        if !self.types.contains(&type_name) {
            self.leave_out(type_name);
            return Ok(());
        }
        if is_host_component(&type_name) {
            let resolved: Object = self.kernel.resolve.call((&parts.type_value, parts.props))?;
            parts.props = resolved.get("props")?;
            if parts.props.is_none() {
                return self.child(&resolved.get("fallback")?, site.inside(place), out);
            }
        }
        self.spend(NODE_BYTES)?;
        let mut element =
            Element { type_name, key: Some(place.key()), props: Vec::new(), children: Vec::new() };
        let held = match &parts.props {
            Some(props) => self.props(props, &mut element.props)?,
            None => Vec::new(),
        };
        let inner = site.under(place, &element.type_name);
        self.list(&self.children_of(&parts)?, inner, &mut element.children)?;
        for (name, value) in held {
            let place = Place::default().keyed(Key::of(&name));
            let mut holder = Element::new(RENDERED_PROP).key(place.key()).prop(RENDERED_PROP_NAME, name);
            self.child(&value, inner.under(place, RENDERED_PROP), &mut holder.children)?;
            element.children.push(holder.into());
        }
        out.push(element.into());
        Ok(())
    }

    fn leave_out(&mut self, type_name: Str) {
        let unknown = &mut self.rendered.unknown_types;
        if unknown.len() < 20 && !unknown.contains(&type_name) {
            unknown.push(type_name);
        }
    }
}
