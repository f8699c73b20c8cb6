//! One render: from the guest's elements to the reconciler's nodes, calling components on the way.
//!
//! Any read may run a getter or a proxy's trap, so each part of a value is read once and copied.

mod markup;
mod place;
mod props;

use std::rc::Rc;

use dil_reconciler::{Element, Key, Node, Str};
use rquickjs::convert::Coerced;
use rquickjs::{Atom, Ctx, Object, Value};

use self::place::{Place, mix};

use super::Types;
use super::plan::{Callable, Leaf, Machine, Run};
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

/// The props that hold an element, which are to become children.
type Held = Vec<(Str, Value<'static>)>;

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
    pub handlers: Vec<Callable>,
    /// The first few types that were left out.
    pub unknown_types: Vec<Str>,
}

/// What is kept from one render to the next.
pub(super) struct Walker {
    pub types: Rc<Types>,
    strings: Strings,
    fields: Fields,
    has_rendered: bool,
}

struct Fields {
    tag: Atom<'static>,
    type_name: Atom<'static>,
    props: Atom<'static>,
    children: Atom<'static>,
    key: Atom<'static>,
    output: Atom<'static>,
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
    machine: &'a Machine,
    types: &'a Types,
    strings: &'a mut Strings,
    fields: &'a Fields,
    output_bytes: usize,
    spent: usize,
    /// Only the outermost of static elements is kept, and none in a first render, which may be the only one.
    keeps_static: bool,
    /// Those that the static element in hand has read.
    constants: Option<Vec<(u32, Leaf)>>,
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
        };
        Ok(Self { types, strings: Strings::default(), fields, has_rendered: false })
    }

    pub fn render(&mut self, kernel: &Kernel, machine: &Machine, output_bytes: usize) -> Result<Rendered> {
        let root: Value = kernel.root.call(())?;
        let Self { types, strings, fields, has_rendered } = self;
        let mut walk = Walk {
            kernel,
            machine,
            types,
            strings,
            keeps_static: std::mem::replace(has_rendered, true),
            constants: None,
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
        machine.end_render();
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

    /// Counts a child against the limits.
    fn arrive(&mut self, site: Site) -> Result<()> {
        if site.depth > Limits::RENDER_DEPTH || site.element_depth > Limits::ELEMENT_DEPTH {
            return Err(Stop::too_deep());
        }
        self.spend(VALUE_BYTES)
    }

    fn child(&mut self, value: &Value<'static>, site: Site, out: &mut Vec<Node>) -> Result<()> {
        self.arrive(site)?;
        if value.is_null() || value.is_undefined() || value.is_bool() {
            return Ok(());
        }
        if let Some(object) = value.as_object() {
            if let Some((drawn, plan)) = self.machine.drawn(value) {
                return self.drawn(Run::of(&plan), &drawn, site, out);
            } else if value.is_array() {
                return self.list(value, site.inside(site.place()), out);
            } else if value.is_function() {
                return self.component(value, site.place(), site, out);
            }
            if self.tag(object)? == self.kernel.element_tag {
                return self.element(value, self.parts(object)?, site, out);
            }
        }
        let text = self.text(value)?;
        self.text_node(text, site, out)
    }

    fn text_node(&mut self, text: Str, site: Site, out: &mut Vec<Node>) -> Result<()> {
        out.push(Node::Text(text, Some(site.place().key())));
        self.spend(NODE_BYTES)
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
        let Some(items) = items.as_array() else {
            return if items.is_undefined() { Ok(()) } else { self.child(items, first, out) };
        };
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
        let (place, site) = self.place_by(key.as_ref(), site)?;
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

    /// Where an element stands, by its `key` prop if that is a string or a number, and else by its position.
    fn place_by<'s>(&mut self, key: Option<&'s Value<'static>>, site: Site<'s>) -> Result<(Place, Site<'s>)> {
        Ok(match key.filter(|key| key.is_string() || key.is_number()) {
            Some(key) => (
                site.list.keyed(Key::of((key.is_string(), self.text(key)?))),
                Site { key: Some(key), ..site },
            ),
            None => (site.place(), site),
        })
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
        let mut element =
            Element { type_name, key: Some(place.key()), props: Vec::new(), children: Vec::new() };
        let held = match &parts.props {
            Some(props) => self.props(props, &mut element.props)?,
            None => Vec::new(),
        };
        let list = |walk: &mut Self, first: Site, out: &mut Vec<Node>| {
            walk.list(&walk.children_of(&parts)?, first, out)
        };
        out.push(self.complete(element, held, place, site, list)?.into());
        Ok(())
    }

    /// Gives an element its children, and then those that its props hold.
    fn complete(
        &mut self,
        mut element: Element,
        held: Held,
        place: Place,
        site: Site,
        list: impl FnOnce(&mut Self, Site, &mut Vec<Node>) -> Result<()>,
    ) -> Result<Element> {
        self.spend(NODE_BYTES)?;
        let inner = site.under(place, &element.type_name);
        list(self, inner, &mut element.children)?;
        for (name, value) in held {
            let place = Place::default().keyed(Key::of(&name));
            let mut holder = Element::new(RENDERED_PROP).key(place.key()).prop(RENDERED_PROP_NAME, name);
            self.child(&value, inner.under(place, RENDERED_PROP), &mut holder.children)?;
            element.children.push(holder.into());
        }
        Ok(element)
    }

    fn leave_out(&mut self, type_name: Str) {
        let unknown = &mut self.rendered.unknown_types;
        if unknown.len() < 20 && !unknown.contains(&type_name) {
            unknown.push(type_name);
        }
    }
}
