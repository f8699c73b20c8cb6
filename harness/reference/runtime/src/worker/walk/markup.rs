//! Walking a plan's markup, which was evaluated outside the engine.

use std::sync::Arc;

use dil_reconciler::{Element, Node, Props, Value as Prop};

use super::{Held, Result, Site, VALUE_BYTES, Walk};
use crate::worker::plan::{Drawn, Expr, Leaf, Markup, Run};

impl Walk<'_> {
    pub(super) fn drawn(&mut self, run: Run, drawn: &Drawn, site: Site, out: &mut Vec<Node>) -> Result<()> {
        match *drawn {
            Drawn::Markup(markup, ref parts) => self.markup(run, markup, parts, site, out),
            Drawn::Inert(Expr::Markup(markup)) if self.keeps_static => {
                self.static_element(run, markup, site, out)
            }
            Drawn::Inert(Expr::Markup(markup)) => self.markup(run, markup, &[], site, out),
            Drawn::Value(ref value) => self.child(value, site, out),
            _ => match self.leaf(run, drawn)? {
                Leaf::Text(text) => {
                    self.arrive(site).and_then(|()| self.spend(text.len()))?;
                    self.text_node(text, site, out)
                }
                Leaf::Value(value) => self.child(&value, site, out),
            },
        }
    }

    /// `evaluated` has one for each of its parts that is not inert.
    fn markup(
        &mut self,
        run: Run,
        markup: Markup,
        evaluated: &[Drawn],
        site: Site,
        out: &mut Vec<Node>,
    ) -> Result<()> {
        self.arrive(site)?;
        let written = run.syntax.element(markup);
        let mut evaluated = evaluated.iter();
        let mut next = |part: Expr| if part.is_inert() { None } else { evaluated.next() };

        let (mut props, mut held, mut key) = (Vec::with_capacity(written.props.len()), Vec::new(), None);
        for &[name, value] in written.props {
            let inert = Drawn::Inert(value);
            match (run.syntax.as_text(name).unwrap_or_default(), next(value).unwrap_or(&inert)) {
                ("key", value) => key = Some(self.leaf(run, value)?.into_value(self.kernel.fragment.ctx())?),
                (name, value) => self.drawn_prop(run, name, value, &mut props, &mut held)?,
            }
        }
        let (place, site) = self.place_by(key.as_ref(), site)?;
        let mut list = |walk: &mut Self, first: Site, out: &mut Vec<Node>| {
            out.reserve_exact(if written.type_name.is_some() { written.children.len() } else { 0 });
            written.children.iter().enumerate().try_for_each(|(index, &child)| {
                walk.drawn(run, next(child).unwrap_or(&Drawn::Inert(child)), Site { index, ..first }, out)
            })
        };
        let Some(type_name) = written.type_name else { return list(self, site.inside(place), out) };
        let type_name = self.strings.written(type_name);
        let element = Element { type_name, key: Some(place.key()), props, children: Vec::new() };
        out.push(self.complete(element, held, place, site, list)?.into());
        Ok(())
    }

    fn drawn_prop(
        &mut self,
        run: Run,
        name: &str,
        value: &Drawn,
        out: &mut Props,
        held: &mut Held,
    ) -> Result<()> {
        let name = self.strings.written(name);
        let value = match *value {
            Drawn::Inert(Expr::Number(number)) => Prop::Number(number),
            Drawn::Inert(Expr::Bool(flag)) => Prop::Bool(flag),
            Drawn::Handler(ref handler) => self.function(handler.clone()),
            _ => match self.leaf(run, value)? {
                Leaf::Text(text) => Prop::String(text),
                Leaf::Value(value) => return self.prop(name, value, out, held),
            },
        };
        self.spend(name.len() + VALUE_BYTES + value.as_str().map_or(0, str::len))?;
        out.push((name, value));
        Ok(())
    }

    /// Anything but markup.
    fn leaf(&mut self, run: Run, drawn: &Drawn) -> Result<Leaf> {
        Ok(match *drawn {
            Drawn::Inert(Expr::Text(text)) => Leaf::Text(self.strings.written(run.syntax.text(text))),
            Drawn::Inert(Expr::Constant(index)) => {
                let constant = self.machine.constants.get(index)?;
                self.constants.iter_mut().for_each(|read| read.push((index, constant.clone())));
                constant
            }
            Drawn::Inert(expr) => Leaf::Value(run.evaluate(expr)?),
            Drawn::Value(ref value) => Leaf::Value(value.clone()),
            Drawn::Handler(ref handler) => Leaf::Value(handler.clone().function(self.machine)?),
            Drawn::Markup(..) => unreachable!("markup is only ever a child"),
        })
    }

    /// It is built again only when its constants change. A plan's markup has the same depth in every render.
    fn static_element(&mut self, run: Run, markup: Markup, site: Site, out: &mut Vec<Node>) -> Result<()> {
        let key = Some(site.place().key());
        if let Some(built) = run.built(markup) {
            out.push(Node::Shared(Arc::clone(&built.element), key));
            return self.spend(built.cost);
        }
        let spent = self.spent;
        (self.keeps_static, self.constants) = (false, Some(Vec::new()));
        self.markup(run, markup, &[], site, out)?;
        self.keeps_static = true;
        if let Some(constants) =
            self.constants.take().filter(|read| read.iter().all(|(_, each)| each.is_primitive()))
            && let Some(Node::Element(element)) = out.pop()
        {
            let (element, cost) = (Arc::new(element), self.spent - spent);
            out.push(Node::Shared(Arc::clone(&element), key));
            run.keep(markup, element, cost, constants);
        }
        Ok(())
    }
}
