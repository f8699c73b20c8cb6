//! The code of the tree, and its constants.

use dil_catalog::Kind;
use serde_json::Value;
use uuid::Uuid;

use super::Pass;
use crate::text::push_quoted;
use crate::tree::{Flags, Node, NodeKind, PropValue};

const FRAGMENT: &str = "__dil.jsx(__dil.Fragment,null";

impl<'a> Pass<'a> {
    #[inline(always)]
    fn code(&mut self, code: &str) {
        self.out.code.push_str(code);
    }

    fn open_guard(&mut self) {
        self.state.has_guard = true;
        self.code("__dilSafe(()=>(");
    }

    fn guarded(&mut self, expression: &str, failure_value: &str) {
        self.open_guard();
        self.out.code.extend([expression, "),", failure_value, ")"]);
    }

    fn constant(&mut self, value: Value) {
        if self.is_composite {
            return self.code(&value.to_string());
        }
        self.code("__dilConstants[\"");
        self.code(itoa::Buffer::new().format(self.out.constants.len()));
        self.code("\"]");
        self.out.constants.push(value);
    }

    /// The code of one of the props that a block's node has.
    fn operand(&self, node: &Node, position: usize) -> Option<&'a str> {
        match self.view.tree.props_of(node).get(position)?.value {
            PropValue::Computed(code) => Some(self.view.str(code)),
            _ => None,
        }
    }

    /// Whether a node that is no element is a Fragment.
    fn is_fragment(&self, node: &Node) -> bool {
        match node.kind {
            NodeKind::Run { .. } => {
                node.has(Flags::MANY | Flags::FENCED) && self.view.tree.node(0).has(Flags::RESOLVES)
            }
            NodeKind::Loop if self.operand(node, 2).is_some() => true,
            _ => node.has(Flags::MANY),
        }
    }

    /// Starts a child, which follows a comma if it is an argument.
    fn child(&mut self) {
        let parent = self.view.tree.node(self.state.open);
        let is_argument = match parent.kind {
            NodeKind::Element(_) | NodeKind::Own => true,
            NodeKind::Run { .. } => self.view.tree.node(0).has(Flags::MANY),
            _ => self.is_fragment(parent),
        };
        if is_argument {
            self.out.code.push(',');
        }
    }

    pub(super) fn program_text(&mut self, text: &str) {
        self.child();
        self.constant(text.into());
    }

    pub(super) fn program_expression(&mut self, code: &str) {
        self.child();
        match self.view.tree.node(self.state.open).has(Flags::SOLE_EXPRESSION) {
            true => self.code(code),
            false => self.guarded(code, "null"),
        }
    }

    /// `id` is a resolved component's or a slot's.
    pub(super) fn program_open(&mut self, node: &Node, id: Option<Uuid>) {
        match node.kind {
            NodeKind::Element(_) | NodeKind::Own => return self.element(node, id),
            NodeKind::Widget(..) => return self.slot(node, id.unwrap_or_default()),
            NodeKind::If | NodeKind::Each => self.child(),
            NodeKind::Run { .. } if self.is_fragment(node) => self.child(),
            NodeKind::Branch => {
                if let Some(condition) = self.operand(node, 0) {
                    self.code("(");
                    self.guarded(condition, "false");
                    self.code(")?");
                }
            }
            NodeKind::Loop => return self.open_loop(node),
            NodeKind::Root | NodeKind::Run { .. } | NodeKind::Omitted => {}
        }
        if self.is_fragment(node) {
            self.code(FRAGMENT);
        }
    }

    pub(super) fn program_close(&mut self, node: &Node, is_empty: bool) {
        if node.has(Flags::SPILLED) {
            self.code("]");
        }
        match node.kind {
            NodeKind::Element(_) | NodeKind::Own => {
                return self.code(if node.is_guarded() { ")),null)" } else { ")" });
            }
            NodeKind::If if !node.has(Flags::OTHERWISE) => return self.code("null"),
            NodeKind::If | NodeKind::Each | NodeKind::Widget(..) | NodeKind::Omitted => return,
            _ if self.is_fragment(node) => self.code(")"),
            _ if is_empty => self.code("null"),
            _ => {}
        }
        let is_followed_by_another = match node.kind {
            NodeKind::Loop => {
                self.code("),null))),[])");
                self.view.tree.node(node.parent).has(Flags::OTHERWISE)
            }
            kind => kind == NodeKind::Branch && self.operand(node, 0).is_some(),
        };
        if is_followed_by_another {
            self.code(":");
        }
    }

    fn open_loop(&mut self, node: &Node) {
        let [list, parameters] = [0, 1].map(|position| self.operand(node, position).unwrap_or_default());
        if self.view.tree.node(node.parent).has(Flags::OTHERWISE) {
            self.code("(");
            self.guarded(&format!("({list}).length"), "0");
            self.code(")?");
        }
        self.open_guard();
        self.out.code.extend(["(", list, ").map((", parameters, ")=>"]);
        self.open_guard();
        match self.operand(node, 2) {
            Some(key) => self.out.code.extend(["__dil.jsx(__dil.Fragment,{\"key\":", key, "}"]),
            None if node.has(Flags::MANY) => self.code(FRAGMENT),
            None => {}
        }
    }

    fn element(&mut self, node: &Node, resolution_id: Option<Uuid>) {
        self.child();
        if node.is_guarded() {
            self.open_guard();
        }
        let props = self.view.tree.props_of(node);
        let mut is_composite = false;
        match (node.kind, props.last().map(|prop| prop.value)) {
            (NodeKind::Element(tag), _) => {
                self.code(&self.view.entry(tag).call);
                is_composite = self.view.entry(tag).kind == Kind::Composite;
                if is_composite && !self.libraries.contains(&tag) {
                    self.libraries.push(tag);
                }
            }
            (_, Some(PropValue::Name(name))) => {
                self.out.code.extend(["__dil.jsx(", self.view.str(name), ","])
            }
            _ => unreachable!("a component of the source's own has its name"),
        }

        let mut lead = '{';
        for prop in
            props.iter().filter(|prop| !matches!(prop.value, PropValue::Name(_) | PropValue::OpenedUrl(_)))
        {
            self.out.code.push(std::mem::replace(&mut lead, ','));
            if !prop.name.is_empty() {
                self.code("\"");
                self.code(self.view.str(prop.name));
                self.code("\":");
            }
            self.prop_value(prop.value, is_composite);
        }
        if let Some(id) = resolution_id {
            self.out.code.push(std::mem::replace(&mut lead, ','));
            self.code("\"__resolutionId\":");
            self.constant(id.to_string().into());
        }
        match lead {
            '{' => self.code("null"),
            _ => self.code("}"),
        }
    }

    fn prop_value(&mut self, value: PropValue, is_guarded: bool) {
        match value {
            PropValue::Null => self.code("null"),
            PropValue::Boolean(boolean) => self.code(if boolean { "true" } else { "false" }),
            PropValue::Computed(code) if is_guarded => self.guarded(self.view.str(code), "void 0"),
            PropValue::Number(code) | PropValue::Computed(code) => self.code(self.view.str(code)),
            PropValue::Spread(code) => self.out.code.extend(["...", self.view.str(code)]),
            PropValue::String(text) => push_quoted(&mut self.out.code, self.view.str(text)),
            PropValue::Pooled(text) => self.constant(self.view.str(text).into()),
            PropValue::Json(index) => match &mut self.lent_values {
                Some(lent) => {
                    lent.push((self.out.constants.len(), index));
                    self.constant(Value::Null);
                }
                None => self.constant(self.view.tree.values[index as usize].clone()),
            },
            PropValue::Name(_) | PropValue::OpenedUrl(_) => {}
        }
    }

    /// The second constant lets a server replace the widget with math or text.
    fn slot(&mut self, node: &Node, id: Uuid) {
        self.child();
        let first = self.out.constants.len();
        self.out.constants.extend([id.to_string().into(), Value::Null]);
        let [id, other] = [first, first + 1]
            .map(|index| ["__dilConstants[\"", itoa::Buffer::new().format(index), "\"]"].concat());
        let key =
            ["\",{\"key\":\"cdw:", itoa::Buffer::new().format(self.out.widgets.len() - 1), "\""].concat();
        self.out.code.extend([
            "(",
            &other,
            "==null?__dil.jsx(\"__chatgptClientDefinedWidget",
            &key,
            ",\"invocationId\":",
            &id,
        ]);
        if let Some(bind @ PropValue::Computed(_)) = self.view.prop(node, "bind") {
            self.code(",\"bind\":");
            self.prop_value(bind, true);
        } else if let Some(bind @ PropValue::Json(_)) = self.view.prop(node, "bind") {
            self.code(",\"bind\":");
            self.prop_value(bind, false);
        }
        self.out.code.extend([
            "}):",
            &other,
            ".type===\"math\"?__dil.jsx(\"math",
            &key,
            ",\"value\":",
            &other,
            ".value}):",
        ]);
        self.out.code.extend([
            &other,
            ".type===\"text\"?__dil.jsx(\"text",
            &key,
            "},",
            &other,
            ".value):null)",
        ]);
    }
}
