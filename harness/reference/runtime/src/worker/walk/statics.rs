//! Building the static elements that were cut out of the code, once each.

use std::sync::Arc;

use dil_reconciler::{Element, Node, Value as Prop};
use rquickjs::{Object, Value};
use rustc_hash::FxHashMap;

use super::place::Place;
use super::{NODE_BYTES, Result, Site, Stop, VALUE_BYTES, Walk};
use crate::Limits;
use crate::vocabulary::is_host_component;
use crate::worker::statics::syntax::{Cursor, Literal};
use crate::worker::strings;

/// By the kernel's object that stands for the element.
#[derive(Default)]
pub(super) struct Statics(FxHashMap<Value<'static>, Built>);

struct Built {
    element: Arc<Element>,
    cost: usize,
    /// How deep it stood, and so may stand again without a check.
    element_depth: usize,
    is_used: bool,
}

impl Statics {
    /// Lets go of what the last render did not use.
    pub fn sweep(&mut self) {
        self.0.retain(|_, built| std::mem::take(&mut built.is_used));
    }
}

/// The guest can get hold of a stand-in and change its text.
fn forged() -> Stop {
    Stop::Limit("a static element has been tampered with".to_owned())
}

impl Walk<'_> {
    /// Draws the value if it stands for an element that is built already.
    pub(super) fn reuse_static(
        &mut self,
        value: &Value<'static>,
        site: Site,
        out: &mut Vec<Node>,
    ) -> Result<bool> {
        let Some(built) =
            self.statics.0.get_mut(value).filter(|built| built.element_depth >= site.element_depth)
        else {
            return Ok(false);
        };
        built.is_used = true;
        out.push(Node::Shared(Arc::clone(&built.element), Some(site.place().key())));
        let cost = built.cost;
        self.spend(cost).map(|()| true)
    }

    pub(super) fn build_static(
        &mut self,
        stand_in: &Object<'static>,
        site: Site,
        out: &mut Vec<Node>,
    ) -> Result<()> {
        let text = strings::convert(stand_in.get(self.fields.text.clone())?)?;
        let constants = stand_in.get(self.fields.constants.clone())?;
        let (spent, handlers) = (self.spent, self.rendered.handlers.len());
        self.spend(text.len())?;
        let element = Arc::new(self.static_element(&mut Cursor::new(&text), &constants, site)?);
        out.push(Node::Shared(Arc::clone(&element), element.key));
        if self.rendered.handlers.len() == handlers {
            let built =
                Built { element, cost: self.spent - spent, element_depth: site.element_depth, is_used: true };
            self.statics.0.insert(stand_in.clone().into(), built);
        }
        Ok(())
    }

    fn static_element(
        &mut self,
        text: &mut Cursor,
        constants: &Object<'static>,
        site: Site,
    ) -> Result<Element> {
        if site.element_depth > Limits::ELEMENT_DEPTH {
            return Err(Stop::too_deep());
        }
        self.spend(NODE_BYTES + VALUE_BYTES)?;
        let type_name =
            text.type_name().and_then(|name| self.types.get(name)).filter(|name| !is_host_component(name));
        let place = site.place();
        let mut element = Element::new(type_name.ok_or_else(forged)?.clone()).key(place.key());

        let mut literals = Vec::new();
        let mut add = |name, literal| {
            literals.push((name, literal));
            Some(())
        };
        text.props(&mut add).ok_or_else(forged)?;
        element.props.reserve_exact(literals.len());
        for (name, literal) in literals {
            let value = match literal {
                Literal::Null => Prop::Null,
                Literal::Bool(flag) => flag.into(),
                Literal::Number(number) => number.into(),
                Literal::String(text) => text.into(),
                Literal::Constant(key) => self.value(&constants.get(key)?, 0)?,
            };
            element.props.push((name.into(), value));
        }

        let mut inner = Site { list: Place::default(), ..site.under(place, &element.type_name) };
        while text.eat(",") {
            if text.rest.starts_with("__dil.") {
                element.children.push(self.static_element(text, constants, inner)?.into());
            } else {
                self.child(
                    &constants.get(text.constant().ok_or_else(forged)?)?,
                    inner,
                    &mut element.children,
                )?;
            }
            inner.index += 1;
        }
        text.eat(")").then_some(element).ok_or_else(forged)
    }
}
