//! Statements and expressions. Names are typed, so no expression throws.

use crate::Rules::Chosen;
use crate::writer::Writer;

#[derive(Debug, Clone)]
pub(crate) struct State {
    pub name: String,
    pub setter: String,
}

/// State that is one of a few strings.
#[derive(Debug, Clone)]
pub(crate) struct Choice {
    pub state: State,
    pub options: Vec<&'static str>,
}

/// The names that an expression may use, by type.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    /// How many names were ever declared, which makes each unique.
    declared: usize,
    pub numbers: Vec<String>,
    pub strings: Vec<String>,
    pub flags: Vec<String>,
    /// Arrays of `{id, label, amount, done}`, with distinct ids.
    pub records: Vec<String>,
    /// Functions from a number to a string.
    pub formats: Vec<String>,
    /// Functions that set state.
    pub handlers: Vec<String>,
    /// Components that take a `label`.
    pub components: Vec<String>,
    pub number_states: Vec<State>,
    pub string_states: Vec<State>,
    pub flag_states: Vec<State>,
    pub record_states: Vec<State>,
    pub choices: Vec<Choice>,
    /// The item of the `{#each}` that is open.
    pub item: Option<&'static str>,
}

impl Scope {
    pub fn forget(&mut self) {
        *self = Self { declared: self.declared, ..Self::default() };
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.strings.is_empty() && self.flags.is_empty() && self.records.is_empty()
    }
}

impl Writer<'_, '_> {
    /// One of the last few of a kind, as real code uses what it has just declared.
    pub fn recent<T: Clone>(&mut self, kind: fn(&Scope) -> &Vec<T>) -> Option<T> {
        let all = kind(&self.scope);
        (!all.is_empty()).then(|| self.dice.pick(&all[all.len().saturating_sub(8)..]))
    }

    fn new_name(&mut self) -> String {
        self.scope.declared += 1;
        format!("{}{}", self.identifier(), self.scope.declared)
    }

    fn body(&mut self, statement: String) {
        self.line(format!("{{@body {statement}}}"));
    }

    fn constant(&mut self, value: String) -> String {
        let name = self.new_name();
        let keyword = if self.may(Chosen, 6) { self.dice.pick(&["let", "var"]) } else { "const" };
        let equals = self.dice.pick(&[" = ", "="]);
        self.body(format!("{keyword} {name}{equals}{value}"));
        name
    }

    fn use_state(&mut self, initial: String) -> State {
        let name = self.new_name();
        let setter = format!("set{}{}", name[..1].to_uppercase(), &name[1..]);
        self.body(format!("const [{name},{setter}] = DIL.useState({initial})"));
        State { name, setter }
    }

    pub fn statement(&mut self) {
        if self.dice.one_in(4) { self.state() } else { self.derived() }
    }

    pub fn state(&mut self) {
        match self.dice.below(8) {
            0..=2 => {
                let initial = self.dice.below(50);
                let state = self.use_state(initial.to_string());
                self.scope.numbers.push(state.name.clone());
                self.scope.number_states.push(state);
            }
            3 => {
                let initial = self.dice.one_in(2);
                let state = self.use_state(initial.to_string());
                self.scope.flags.push(state.name.clone());
                self.scope.flag_states.push(state);
            }
            4 => {
                let state = self.use_state(r#""""#.into());
                self.scope.strings.push(state.name.clone());
                self.scope.string_states.push(state);
            }
            5 => {
                let initial = self.record_literals(3);
                let state = self.use_state(initial);
                self.scope.records.push(state.name.clone());
                self.scope.record_states.push(state);
            }
            _ => {
                let choice = self.declare_choice();
                self.scope.choices.push(choice);
            }
        }
    }

    pub fn declare_choice(&mut self) -> Choice {
        let options =
            self.dice.pick(&[["day", "week", "month"], ["summary", "plan", "log"], ["all", "open", "shut"]]);
        let state = self.use_state(format!(r#""{}""#, options[0]));
        self.scope.strings.push(state.name.clone());
        Choice { state, options: options.into() }
    }

    pub fn declare_records(&mut self) {
        let records = self.record_literals(7);
        let name = self.constant(records);
        self.scope.records.push(name);
    }

    fn record_literals(&mut self, most: usize) -> String {
        let records = (0..self.dice.within(2..=most)).map(|id| {
            let (label, amount, done) = (self.label(3), self.dice.below(250), self.dice.one_in(2));
            format!(r#"{{id:{id},label:"{label}",amount:{amount},done:{done}}}"#)
        });
        format!("[{}]", records.collect::<Vec<_>>().join(","))
    }

    /// A statement that holds no state.
    pub fn derived(&mut self) {
        if self.may(Chosen, 4) {
            return self.chosen_statement();
        }
        match self.dice.below(12) {
            0..=4 => {
                // The remainder keeps a long chain of products finite.
                let value = format!("Math.round({})%9973", self.arithmetic());
                let name = self.constant(value);
                self.scope.numbers.push(name);
            }
            5 => {
                let value = format!(r#"{}?"{}":"{}""#, self.condition(), self.label(4), self.label(4));
                let name = self.constant(value);
                self.scope.strings.push(name);
            }
            6 => {
                let value = format!("{}&&{}", self.condition(), self.condition());
                let name = self.constant(value);
                self.scope.flags.push(name);
            }
            7 => self.declare_records(),
            8 | 9 => {
                let value = self.records();
                let name = self.constant(value);
                self.scope.records.push(name);
            }
            10 => {
                let value = self.dice.pick(&[
                    r#"(v) => "$"+v.toFixed(2)"#,
                    "(v) => `${Math.round(v)}%`",
                    r#"(v) => String(v).replace(/\B(?=(\d{3})+$)/g,",")"#,
                ]);
                let name = self.constant(value.into());
                self.scope.formats.push(name);
            }
            _ => {
                let (guard, first, second) = (self.condition(), self.update(), self.update());
                let name = self.new_name();
                self.body(format!("function {name}(){{if({guard}){{{first};return}}{second}}}"));
                self.scope.handlers.push(name);
            }
        }
    }

    fn chosen_statement(&mut self) {
        let (name, number) = (self.new_name(), self.number());
        match self.dice.below(5) {
            0 => {
                let name = format!("Pill{name}");
                self.body(format!(
                    "function {name}(props){{ return <badge>{{props.label}} {{{number}}}</badge> }}"
                ));
                return self.scope.components.push(name);
            }
            1 => self.body(format!("const {{size: {name} = 1}} = {{size: {number}}}")),
            2 => self.body(format!("const {name} = DIL.useMemo(() => {number} + 1, [{number}])")),
            3 => self
                .body(format!("\n  let {name} = 0; // a tally }}\n  for (const n of [1, 2]) {name} += n\n")),
            _ => self.body(format!("const [{name}] = [{number}], {name}b = '}}'")),
        }
        self.scope.numbers.push(name);
    }

    /// An expression that sets some state.
    pub fn update(&mut self) -> String {
        let update = match self.dice.below(4) {
            0 => None,
            1 => self.recent(|scope| &scope.flag_states).map(|State { name, setter }| format!("{setter}(!{name})")),
            2 => self.recent(|scope| &scope.record_states).map(|State { name, setter }| match self.dice.below(3) {
                0 => format!("{setter}([...{name}].reverse())"),
                1 => format!("{setter}({name}.slice(1))"),
                _ => format!(
                    r#"{setter}([{{id:Math.max(0,...{name}.map(r=>r.id))+1,label:"{}",amount:1,done:false}},...{name}].slice(0,8))"#,
                    self.label(2)
                ),
            }),
            _ => self.recent(|scope| &scope.number_states).map(|state| format!("{}(n=>n+1)", state.setter)),
        };
        update
            .or_else(|| {
                let State { name, setter } = self.recent(|scope| &scope.number_states)?;
                Some(format!("{setter}(Math.max(0,{name}-1))"))
            })
            .unwrap_or_else(|| format!(r#"GenUI.copy("{}")"#, self.label(3)))
    }

    /// A number that needs no parentheses.
    pub fn number(&mut self) -> String {
        match (self.dice.below(6), self.scope.item) {
            (0..=2, Some(item)) => Some(format!("{item}.amount")),
            (0..=3, _) => self.recent(|scope| &scope.numbers),
            (4, _) => {
                self.recent(|scope| &scope.records).map(|list| format!("{list}.reduce((a,r)=>a+r.amount,0)"))
            }
            _ => None,
        }
        .unwrap_or_else(|| self.dice.within(1..=99).to_string())
    }

    fn arithmetic(&mut self) -> String {
        let (a, b) = (self.number(), self.number());
        match self.dice.below(4) {
            0 => format!("{a}+{b}"),
            1 => format!("{a}*(1+{b}/100)"),
            2 => format!("Math.max({a},{b})*{}", self.dice.within(2..=12)),
            _ => format!("{}?{a}:{b}/2", self.condition()),
        }
    }

    pub fn condition(&mut self) -> String {
        match (self.dice.below(4), self.scope.item) {
            (0 | 1, Some(item)) => Some(format!("{item}.done")),
            (0 | 1, None) => self.recent(|scope| &scope.flags),
            (2, _) => self
                .recent(|scope| &scope.choices)
                .map(|choice| format!(r#"{}==="{}""#, choice.state.name, self.dice.pick(&choice.options))),
            _ => None,
        }
        .unwrap_or_else(|| {
            format!("{}{}{}", self.number(), self.dice.pick(&[">", "<", ">="]), self.dice.below(60))
        })
    }

    /// An expression to show, which is never a literal.
    pub fn shown(&mut self) -> String {
        match (self.dice.below(5), self.scope.item) {
            (0 | 1, Some(item)) => Some(format!("{item}.label")),
            (0, None) => self.recent(|scope| &scope.numbers),
            (1, None) => self.recent(|scope| &scope.strings),
            (2, _) => Some(format!(r#"{}?"{}":"{}""#, self.condition(), self.label(2), self.label(2))),
            _ => self.recent(|scope| &scope.formats).map(|format| format!("{format}({})", self.number())),
        }
        .unwrap_or_else(|| format!("({}).toFixed(1)", self.arithmetic()))
    }

    pub fn records(&mut self) -> String {
        let Some(list) = self.recent(|scope| &scope.records) else { return self.record_literals(3) };
        match self.dice.below(6) {
            0..=2 => list,
            3 => format!("{list}.filter(r=>r.done||r.amount>{})", self.number()),
            4 => format!("[...{list}].sort((a,b)=>{}?a.id-b.id:b.id-a.id)", self.condition()),
            _ => format!("{list}.map(r=>({{...r,amount:r.amount+{}}}))", self.number()),
        }
    }
}
