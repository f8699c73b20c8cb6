//! Controls, each bound to state of its type.

use crate::script::{Choice, State};
use crate::writer::Writer;

impl Writer<'_, '_> {
    /// A control for some state, or a button where there is none of the kind.
    pub fn control(&mut self) {
        let first = self.dice.below(6);
        let kinds = [Self::slider, Self::checkbox, Self::input, Self::choice, Self::choice];
        if !kinds.iter().skip(first).take(2).any(|kind| kind(self).is_some()) {
            self.button();
        }
    }

    fn slider(&mut self) -> Option<()> {
        let State { name, setter } = self.recent(|scope| &scope.number_states)?;
        self.line(format!(
            "<slider min={{0}} max={{100}} step={{1}} value={{{name}}} onChange={{{setter}}}/>"
        ));
        Some(())
    }

    fn checkbox(&mut self) -> Option<()> {
        let State { name, setter } = self.recent(|scope| &scope.flag_states)?;
        let label = self.label(4);
        self.line(format!("<checkbox checked={{{name}}} onChange={{{setter}}}>{label}</checkbox>"));
        Some(())
    }

    fn input(&mut self) -> Option<()> {
        let State { name, setter } = self.recent(|scope| &scope.string_states)?;
        let hint = self.label(3);
        self.line(format!(r#"<input value={{{name}}} onChange={{{setter}}} placeholder="{hint}"/>"#));
        Some(())
    }

    fn choice(&mut self) -> Option<()> {
        let choice = self.recent(|scope| &scope.choices)?;
        let tag = self.dice.pick(&["select", "segmented-control", "radio-group"]);
        self.choice_control(&choice, tag);
        Some(())
    }

    pub fn choice_control(&mut self, choice: &Choice, tag: &str) {
        let bound = format!("{tag} value={{{}}} onChange={{{}}}", choice.state.name, choice.state.setter);
        let options: Vec<_> = choice.options.iter().map(|value| (value, self.label(2))).collect();
        if tag == "radio-group" {
            return self.element(bound, |writer| {
                for (value, label) in options {
                    writer.line(format!(r#"<radio value="{value}">{label}</radio>"#));
                }
            });
        }
        let options: Vec<_> = options
            .iter()
            .map(|(value, label)| format!(r#"{{"label":"{label}","value":"{value}"}}"#))
            .collect();
        self.line(format!("<{bound} options={{[{}]}}/>", options.join(",")));
    }

    fn button(&mut self) {
        let named = if self.dice.one_in(2) { self.recent(|scope| &scope.handlers) } else { None };
        let handler = named.unwrap_or_else(|| format!("()=>{}", self.update()));
        let (variant, label) = (self.dice.pick(&["", r#" variant="outline""#]), self.label(2));
        self.line(format!("<button{variant} onClick={{{handler}}}>{label}</button>"));
    }
}
