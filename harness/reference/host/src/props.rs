//! Reading a component's props. They can hold anything, so one of the wrong type counts as absent.

use std::borrow::Cow;

use dil_reconciler::{NodeRef, Str, Value};

/// The type of the child that stands for a prop that holds an element.
const ELEMENT_PROP: &str = "__dil-rendered-prop";

pub(crate) trait Props<'a>: Copy {
    /// A prop that is neither null nor undefined.
    fn value(self, name: &str) -> Option<&'a Value>;

    /// A string that is not empty.
    fn string(self, name: &str) -> Option<&'a str> {
        self.value(name)?.as_str().filter(|text| !text.is_empty())
    }

    /// A string that is one of these.
    fn one_of(self, name: &str, choices: &[&str]) -> Option<&'a str> {
        self.string(name).filter(|text| choices.contains(text))
    }

    /// A string or a number, as text.
    fn label(self, name: &str) -> Option<Cow<'a, str>> {
        self.value(name).and_then(display)
    }

    fn number(self, name: &str) -> Option<f64> {
        self.value(name).and_then(number)
    }

    /// A whole number from 1 to 1000.
    fn count(self, name: &str) -> Option<usize> {
        self.number(name).filter(|count| *count >= 1.0).map(|count| count.min(1000.0) as usize)
    }

    fn is(self, name: &str) -> bool {
        self.is_or(name, false)
    }

    fn is_or(self, name: &str, default: bool) -> bool {
        self.value(name).map_or(default, Value::is_truthy)
    }

    fn array(self, name: &str) -> &'a [Value] {
        self.value(name).and_then(Value::as_array).unwrap_or_default()
    }
}

impl<'a> Props<'a> for NodeRef<'a> {
    fn value(self, name: &str) -> Option<&'a Value> {
        self.prop(name).filter(|value| !matches!(value, Value::Null | Value::Undefined))
    }
}

impl<'a> Props<'a> for &'a Value {
    fn value(self, name: &str) -> Option<&'a Value> {
        self.get(name).filter(|value| !matches!(value, Value::Null | Value::Undefined))
    }
}

/// A finite number, or a string that spells one.
pub(crate) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// A string, number or boolean, as text.
pub(crate) fn display(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(Cow::Borrowed(text)),
        // Adding zero turns -0 into 0.
        Value::Number(number) => Some((number + 0.0).to_string().into()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        _ => None,
    }
}

/// One option of a `select`, `radio-group` or `segmented-control`.
pub(crate) struct Choice<'a> {
    pub value: &'a Value,
    pub label: Cow<'a, str>,
    pub description: Option<&'a str>,
    pub is_disabled: bool,
}

/// A slider's range and position.
pub(crate) struct Slider {
    pub min: f64,
    pub max: f64,
    pub step: f64,
    pub value: f64,
}

/// Whether two values name the same option. A model may well give 1 for `"1"`.
pub(crate) fn is_chosen(option: Option<&Value>, chosen: Option<&Value>) -> bool {
    option.and_then(display).is_some_and(|option| chosen.and_then(display) == Some(option))
}

/// What both outputs ask of a component.
pub(crate) trait Component<'a> {
    /// Its type, which is empty for text.
    fn name(self) -> &'a str;
    /// Its children, without those that stand for props.
    fn content(self) -> impl Iterator<Item = NodeRef<'a>> + Clone;
    /// Its content, without text that is only white space.
    fn parts(self) -> impl Iterator<Item = NodeRef<'a>> + Clone;
    /// The node whose children are the element in this prop.
    fn element_prop(self, name: &str) -> Option<NodeRef<'a>>;
    /// A control's `value`, or else its `defaultValue`.
    fn current(self) -> Option<&'a Value>;
    fn shows_checked(self) -> bool;
    fn choices(self) -> Vec<Choice<'a>>;
    /// The value of the chosen option. A group without one starts on its first.
    fn chosen(self) -> Option<&'a Value>;
    fn slider(self) -> Slider;
    /// The document of an `html-view` or `read-only-html-view`.
    fn framed_html(self) -> &'a str;
    /// The level of a `title`.
    fn heading_level(self) -> usize;
    /// The props of a widget that are worth showing, as text.
    fn shown_props(self) -> Vec<(&'a str, String)>;
}

impl<'a> Component<'a> for NodeRef<'a> {
    fn name(self) -> &'a str {
        self.type_name().unwrap_or_default()
    }

    fn content(self) -> impl Iterator<Item = NodeRef<'a>> + Clone {
        self.children().filter(|child| child.name() != ELEMENT_PROP)
    }

    fn parts(self) -> impl Iterator<Item = NodeRef<'a>> + Clone {
        self.content().filter(|child| child.text().is_none_or(|text| !text.trim().is_empty()))
    }

    fn element_prop(self, name: &str) -> Option<NodeRef<'a>> {
        self.children()
            .find(|child| child.name() == ELEMENT_PROP && child.string("__dilRenderedPropName") == Some(name))
    }

    fn current(self) -> Option<&'a Value> {
        self.value("value").or(self.value("defaultValue"))
    }

    fn shows_checked(self) -> bool {
        self.is_or("checked", self.is("defaultChecked"))
    }

    fn choices(self) -> Vec<Choice<'a>> {
        let read = |option: &'a Value| {
            let value = option.value("value").unwrap_or(option);
            let label = option.label("label").or_else(|| display(value))?;
            Some(Choice {
                value,
                label,
                description: option.string("description"),
                is_disabled: option.is("disabled"),
            })
        };
        self.array("options").iter().filter_map(read).collect()
    }

    fn chosen(self) -> Option<&'a Value> {
        let first = || self.choices().first().filter(|_| self.name() != "select").map(|choice| choice.value);
        self.current().or_else(first)
    }

    fn slider(self) -> Slider {
        let min = self.number("min").unwrap_or(0.0);
        let step = self.number("step").filter(|step| *step > 0.0).unwrap_or(1.0);
        let max = self.number("max").unwrap_or(100.0).max(min + step);
        let value = self.current().and_then(number).map_or(min.midpoint(max), |value| value.clamp(min, max));
        Slider { min, max, step, value }
    }

    fn framed_html(self) -> &'a str {
        self.string("html").or_else(|| self.value("preview")?.string("html")).unwrap_or_default()
    }

    fn heading_level(self) -> usize {
        match self.string("size") {
            Some("xl" | "2xl" | "3xl" | "4xl" | "5xl") => 1,
            Some("lg") => 2,
            Some("sm") => 4,
            Some("xs") => 5,
            _ => 3,
        }
    }

    fn shown_props(self) -> Vec<(&'a str, String)> {
        let shown = |(name, value): &'a (Str, Value)| match value {
            _ if name.starts_with("__") => None,
            Value::Array(_) | Value::Object(_) => Some((&**name, value.to_json().to_string())),
            _ => Some((&**name, display(value)?.into_owned())),
        };
        self.props().iter().filter_map(shown).collect()
    }
}

/// A component's name as words: `StockChart` is "Stock chart".
pub(crate) fn spelled_out(name: &str) -> String {
    let mut words = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lower_case {
            words.push(' ');
            words.extend(letter.to_lowercase());
        } else {
            words.push(letter);
        }
        follows_lower_case = letter.is_lowercase();
    }
    words
}
