//! Walking a plan's markup, which was evaluated outside the engine.

use std::rc::Rc;
use std::sync::Arc;

use dil_reconciler::{Element, Node};

use super::{Result, Site, VALUE_BYTES, Walk};
use crate::worker::plan::markup::{Built, Drawn, Filled, Markup};

impl Walk<'_> {
    pub(super) fn drawn(&mut self, drawn: &Drawn, site: Site, out: &mut Vec<Node>) -> Result<()> {
        match drawn {
            Drawn::Value(value) => self.child(value, site, out),
            Drawn::Markup(filled) => self.filled(filled, site, out),
            Drawn::Static(markup) if self.is_in_static => self.filled(&self.machine.fill(markup)?, site, out),
            Drawn::Static(markup) => self.static_element(markup, site, out),
        }
    }

    fn filled(
        &mut self,
        Filled { markup, values, children }: &Filled,
        site: Site,
        out: &mut Vec<Node>,
    ) -> Result<()> {
        self.arrive(site)?;
        let (mut props, mut held, mut key) = (Vec::with_capacity(markup.props().len()), Vec::new(), None);
        let mut values = values.iter();
        for (name, fixed) in markup.props() {
            match fixed {
                Some(value) => {
                    self.spend(name.len() + VALUE_BYTES + value.as_str().map_or(0, str::len))?;
                    props.push((name.clone(), value.clone()));
                }
                None if &**name == "key" => key = values.next(),
                None => {
                    let value = values.next().expect("each was evaluated").clone();
                    self.prop(name.clone(), value, &mut props, &mut held)?;
                }
            }
        }
        let (place, site) = self.place_by(key, site)?;
        let list = |walk: &mut Self, first: Site, out: &mut Vec<Node>| {
            out.reserve(children.len());
            children
                .iter()
                .enumerate()
                .try_for_each(|(index, child)| walk.drawn(child, Site { index, ..first }, out))
        };
        let Some(type_name) = markup.type_name.clone() else { return list(self, site.inside(place), out) };
        let element = Element { type_name, key: Some(place.key()), props, children: Vec::new() };
        out.push(self.complete(element, held, place, site, list)?.into());
        Ok(())
    }

    /// It is built again only when its constants change. A plan's markup has the same depth in every render.
    fn static_element(&mut self, markup: &Rc<Markup>, site: Site, out: &mut Vec<Node>) -> Result<()> {
        let key = Some(site.place().key());
        if let Some(built) = markup.built.borrow_mut().as_mut()
            && self.machine.still_holds(built)
        {
            out.push(Node::Shared(Arc::clone(&built.element), key));
            return self.spend(built.cost);
        }
        let (spent, handlers) = (self.spent, self.rendered.handlers.len());
        let (constants, generation) = self.machine.constants_of(markup)?;
        self.is_in_static = true;
        self.filled(&self.machine.fill(markup)?, site, out)?;
        self.is_in_static = false;
        // A program may have put a function among its constants.
        if self.rendered.handlers.len() == handlers
            && let Some(Node::Element(element)) = out.pop()
        {
            let element = Arc::new(element);
            out.push(Node::Shared(Arc::clone(&element), key));
            markup.built.replace(Some(Box::new(Built {
                element,
                cost: self.spent - spent,
                constants,
                generation,
            })));
        }
        Ok(())
    }
}
