//! `appData`: components on their way from loading to resolved or failed, and tool results.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;

use dil_compiler::Resolution;
use serde_json::{Value, json};

use super::batch::Batch;
use crate::{Answer, Failure, Subject};

const RESULTS: &str = "/message/metadata/model_dil_v2/appData/opGenui/componentResults";
const BINDINGS: &str = "/message/metadata/model_dil_v2/appData/opGenui/modelDataBindings";

/// Something that the server should look up, and answer with [`Encoder::resolve`](super::Encoder::resolve).
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    /// Later text can change or remove a component. The ticket tells a stale answer from a wanted one.
    ticket: u64,
    subject: Subject,
}

impl Request {
    /// What is asked for.
    pub fn subject(&self) -> &Subject {
        &self.subject
    }
}

#[derive(Debug, Default)]
pub(super) struct LateData {
    /// The resolutions that the client has, and their tickets.
    resolutions: Vec<(Resolution, u64)>,
    asked_tool_results: HashSet<String>,
    /// The requests whose answers have not been sent.
    open: BTreeMap<u64, Subject>,
    /// The tickets below this have been handed to the server.
    taken: u64,
    next_ticket: u64,
    answers: Vec<(u64, Answer)>,
}

impl LateData {
    pub fn take_requests(&mut self) -> Vec<Request> {
        let first = mem::replace(&mut self.taken, self.next_ticket);
        self.open
            .range(first..)
            .map(|(&ticket, subject)| Request { ticket, subject: subject.clone() })
            .collect()
    }

    pub fn resolve(&mut self, request: &Request, answer: Answer) {
        if self.open.contains_key(&request.ticket) {
            self.answers.push((request.ticket, answer));
        }
    }

    /// Answers every open request with a failure.
    pub fn give_up(&mut self) {
        let failure = Failure { retryable: true, ..Failure::default() };
        self.answers.extend(self.open.keys().map(|&ticket| (ticket, Err(failure))));
    }

    pub fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }

    pub fn is_settled(&self) -> bool {
        self.open.is_empty()
    }

    /// A new or changed component is loading, and is asked for. One that has only moved keeps its data.
    pub fn follow_resolutions(&mut self, batch: &mut Batch, new: &[Resolution], start: usize) {
        let start = start.min(self.resolutions.len()).min(new.len());
        let old = self.resolutions.split_off(start);
        let mut unmatched: HashMap<_, _> = old.iter().map(|sent| (sent.0.id, sent)).collect();
        for resolution in &new[start..] {
            let ticket = match unmatched.remove(&resolution.id) {
                Some((sent, ticket)) if sent == resolution => *ticket,
                changed => {
                    if let Some((_, stale)) = changed {
                        self.open.remove(stale);
                    }
                    batch.at(RESULTS).field(&resolution.id.to_string()).add(&resolution.loading());
                    self.ask(Subject::Component(resolution.clone()))
                }
            };
            self.resolutions.push((resolution.clone(), ticket));
        }
        for (gone, ticket) in old.iter().filter(|(sent, _)| unmatched.contains_key(&sent.id)) {
            self.open.remove(ticket);
            batch.at(RESULTS).field(&gone.id.to_string()).remove();
        }
    }

    pub fn follow_bindings(&mut self, ids: &[String]) {
        for id in ids {
            if self.asked_tool_results.insert(id.clone()) {
                self.ask(Subject::ToolResult(id.clone()));
            }
        }
    }

    pub fn send_answers(&mut self, batch: &mut Batch) {
        for (ticket, answer) in self.answers.drain(..) {
            match (self.open.remove(&ticket), answer) {
                (Some(Subject::Component(component)), answer) => {
                    batch
                        .at(RESULTS)
                        .field(&component.id.to_string())
                        .replace(&result(&component.name, answer));
                }
                (Some(Subject::ToolResult(id)), Ok(value)) => batch.at(BINDINGS).key(&id).add(&value),
                _ => {}
            }
        }
    }

    fn ask(&mut self, subject: Subject) -> u64 {
        let ticket = self.next_ticket;
        self.next_ticket += 1;
        self.open.insert(ticket, subject);
        ticket
    }
}

/// An entry of `componentResults` once the server has answered.
fn result(name: &str, answer: Answer) -> Value {
    match answer {
        Ok(mut state) => {
            if let Value::Object(state) = &mut state {
                state.entry("is_loading").or_insert(false.into());
            }
            json!({"status": "resolved", "componentName": name, "state": state})
        }
        Err(Failure { code, retryable }) => {
            json!({"status": "failed", "componentName": name, "code": code, "retryable": retryable})
        }
    }
}
