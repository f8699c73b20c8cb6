//! Taking an input to the worker, and what follows when the realm or the whole worker is lost.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use dil_reconciler::{Batch, FunctionId, Op};
use serde_json::{Value, json};

use super::{Error, Session};
use crate::pool::{START_BUDGET, Seat};
use crate::process::Loss;
use crate::protocol::{self, Command, Opening, Parts, Reply, Report, Request};
use crate::{Clock, ErrorKind, GuestError, Program, Update};

/// How long past the deadline the engine has to stop by itself, which spares the worker's other sessions.
fn grace(deadline: Duration) -> Duration {
    (deadline / 8).clamp(Duration::from_millis(20), Duration::from_millis(250))
}

pub(super) enum Input<'a> {
    Program(&'a Program),
    Trigger {
        id: FunctionId,
        arguments: &'a [Value],
        by_user: bool,
    },
    /// An answer or a message, for the kernel. Like a trigger, it is not tried twice.
    Delivery(Value),
    /// State or environment, for the kernel. The session has it already.
    Surroundings(Value),
    Advance(i64),
}

impl Session {
    pub(super) fn perform(&mut self, input: Input) -> Result<Update, Error> {
        let mut update = Update::default();
        if self.is_quarantined() {
            return Ok(update);
        }
        let worker = Arc::clone(&self.worker);
        let seat = &mut worker.take_turn();
        self.rebuild_if_lost(seat, &mut update)?;
        if self.is_quarantined() {
            if !matches!(input, Input::Program(new) if self.quarantined.as_ref() != Some(&new.code)) {
                return Ok(update);
            }
            self.quarantined = None;
            self.rebuild_if_lost(seat, &mut update)?;
        }

        let Err(fatal) = self.send(seat, &input, self.options.limits.deadline, &mut update) else {
            return Ok(update);
        };
        let culprit = match input {
            Input::Trigger { .. } | Input::Delivery(_) => None,
            Input::Program(_) if fatal.kind == ErrorKind::Limit => None,
            Input::Program(program) => Some(program),
            Input::Surroundings(_) | Input::Advance(_) => self.program.as_ref(),
        };
        update.errors.push(fatal);
        match culprit.map(|program| Arc::clone(&program.code)) {
            Some(code) => self.quarantine(code, &mut update),
            None => self.rebuild_if_lost(seat, &mut update)?,
        }
        Ok(update)
    }

    /// Makes sure that a living worker has this session's realm, running its last good program.
    fn rebuild_if_lost(&mut self, seat: &mut Seat, update: &mut Update) -> Result<(), Error> {
        self.worker.ready(seat)?;
        if self.realm == Some(seat.generation) {
            return Ok(());
        }
        match self.open(seat) {
            Err(Error::Start { .. }) => {
                self.worker.ready(seat)?;
                self.open(seat)?
            }
            other => other?,
        }
        let Some(program) = self.program.take() else { return Ok(()) };
        let deadline = self.program_deadline.max(self.options.limits.deadline);
        if let Err(fatal) = self.send(seat, &Input::Program(&program), deadline, update) {
            update.errors.push(fatal);
            self.quarantine(program.code, update);
        } else if self.program.is_none() {
            // It throws with the state that it has now, so nothing stands behind the tree's handlers.
            self.quarantine(program.code, update);
        }
        Ok(())
    }

    fn open(&mut self, seat: &mut Seat) -> Result<(), Error> {
        let options = &self.options;
        let wanted = (options.limits, options.into());
        let is_blank = self.tree.last_id() == 0 && options.state.root.is_empty();
        let wants_reply = !(is_blank && seat.granted.as_ref() == Some(&wanted));
        let opening = Opening {
            wants_reply,
            limits: options.limits,
            setting: options.into(),
            tree: self.tree.to_ops(),
            last_node_id: self.tree.last_id(),
            last_function_id: self.last_function_id,
        };
        let now = if let Clock::Pinned(now) = options.clock { Some(now) } else { None };
        let first =
            json!({"now": now, "environment": options.environment.to_json(), "state": options.state.root});
        let deadline = START_BUDGET + protocol::parsing_allowance(opening.tree.len() * 10);
        let request = Request { session: self.id, deadline, command: Command::Open(Box::new(opening)) };
        let process = seat.process.as_mut().expect("the worker was just made ready");
        let first = first.to_string();
        let parts = [first.as_bytes(), &[], &[]];
        let refusal = match wants_reply {
            true => process.ask(&request, parts, deadline, 1 << 20).map(|(reply, _)| reply.fatal),
            false => process.tell(&request, parts).map(|()| None),
        };
        match refusal {
            Ok(Some(fatal)) => return Err(Error::Options(fatal.message)),
            Ok(None) => seat.granted = Some(wanted),
            Err(loss) => {
                seat.process = None;
                let source =
                    if let Loss::Broken(error) = loss { error } else { io::ErrorKind::TimedOut.into() };
                return Err(self.worker.start_error(source));
            }
        }
        self.realm = Some(seat.generation);
        self.interval = None;
        Ok(())
    }

    /// An error means that the realm is gone, and that nothing of the input took effect.
    fn send(
        &mut self,
        seat: &mut Seat,
        input: &Input,
        deadline: Duration,
        update: &mut Update,
    ) -> Result<(), GuestError> {
        let json;
        let (command, parts): (Command, Parts<&str>) = match input {
            Input::Program(new) => {
                let old = self.program.as_ref();
                let changed = |part: fn(&Program) -> &str| {
                    Some(part(new)).filter(|&text| old.is_none_or(|old| part(old) != text))
                };
                let parts = [changed(|it| &it.code), changed(|it| &it.constants), changed(|it| &it.app_data)];
                (Command::Load { has_code: parts[0].is_some() }, parts.map(Option::unwrap_or_default))
            }
            Input::Trigger { id, arguments, by_user } => {
                json = serde_json::to_string(arguments).expect("JSON can be written");
                (Command::Trigger { id: *id, by_user: *by_user }, [&json, "", ""])
            }
            Input::Delivery(value) | Input::Surroundings(value) => {
                json = value.to_string();
                (Command::Receive, [&json, "", ""])
            }
            Input::Advance(time) => (Command::Advance(*time), [""; 3]),
        };

        let allowance = protocol::parsing_allowance(parts.iter().map(|part| part.len()).sum());
        let patience = deadline.saturating_add(allowance + grace(deadline));
        let request = Request { session: self.id, deadline, command };
        // JSON may write a control character in six bytes.
        let most_bytes = self.options.limits.output_bytes.saturating_mul(6).max(1 << 20);

        let realm = self.realm.take();
        let process = seat.process.as_mut().expect("the realm was just found in it");
        let outcome = process.ask(&request, parts.map(str::as_bytes), patience, most_bytes);
        let accepted = match outcome {
            Ok((Reply { fatal: Some(fatal), .. }, _)) => return Err(fatal),
            Ok((reply, parts)) => self.absorb(reply, parts, update).map_err(Loss::Broken),
            Err(loss) => Err(loss),
        };
        let accepted = accepted.map_err(|loss| {
            seat.process = None;
            match loss {
                Loss::Killed => GuestError::timeout(deadline),
                Loss::Broken(error) => {
                    GuestError::new(ErrorKind::Crash, format!("the worker failed: {error}"))
                }
            }
        })?;
        self.realm = realm;
        if let (Input::Program(program), true) = (input, accepted) {
            self.program = Some((*program).clone());
            self.program_deadline = deadline;
        }
        Ok(())
    }

    /// Takes in a reply, trusting the worker no further than its program.
    fn absorb(
        &mut self,
        reply: Reply,
        [descriptor, report, strings]: Parts<Vec<u8>>,
        update: &mut Update,
    ) -> io::Result<bool> {
        let report: Report =
            if report.is_empty() { Report::default() } else { serde_json::from_slice(&report)? };
        let descriptor_size = descriptor.len();
        let attached_values = protocol::split(&strings, &reply.string_lengths)?;
        let batch = Batch { descriptor, descriptor_size, attached_values, types: reply.types };
        let ops = batch.decode().map_err(io::Error::other)?;
        let clearing = if ops.is_empty() { Vec::new() } else { self.tree.root().child_ids().to_vec() };
        if let Err(error) = self.tree.apply(&ops) {
            update.ops.extend(clearing.into_iter().map(|node| Op::Destroy { node }));
            return Err(io::Error::other(error));
        }
        if update.ops.is_empty() {
            update.ops = ops
        } else {
            update.ops.extend(ops)
        }
        self.last_function_id = reply.last_function_id;

        let state = &mut self.options.state.root;
        for (slot, value) in report.state {
            update.state_changed |= state.get(&slot) != Some(&value);
            state.insert(slot, value);
        }
        if !report.dropped.is_empty() {
            let (dropped, before) =
                (std::collections::HashSet::<String>::from_iter(report.dropped), state.len());
            state.retain(|slot, _| !dropped.contains(slot));
            update.state_changed |= state.len() != before;
        }
        if let Some(interval) = report.interval {
            self.interval = (interval > 0).then(|| Duration::from_millis(interval));
        }
        update.actions.extend(report.actions);
        update.errors.extend(report.errors.into_iter().chain(reply.errors));
        self.route(report.messages, update);
        Ok(reply.accepted)
    }

    fn quarantine(&mut self, code: Arc<str>, update: &mut Update) {
        let ops: Vec<_> = self.tree.root().child_ids().iter().map(|&node| Op::Destroy { node }).collect();
        self.tree.apply(&ops).expect("the root's children can be destroyed");
        update.ops.extend(ops);
        self.program.take_if(|program| program.code == code);
        self.quarantined = Some(code);
        self.interval = None;
        self.realm = None;
    }
}
