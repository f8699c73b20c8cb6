//! One response, from its tokens or its message to its HTML elements.

use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use dil_compiler::{Compiler, LimitError};
use dil_host::{Data, Host};
use dil_reconciler::Tree;
use dil_runtime::{Action, Environment, Error, Message, Options, Pool, Program, Session, Update, ViewState};
use serde_json::{Value, json};
use url::Url;

use crate::{Content, Drawing, Event};

type Listener = Box<dyn FnMut(Result<&Update, &Error>, &ViewState) + Send>;

/// One response, running. Feed it either tokens, with [`View::push`], or whole messages, with [`View::show`].
///
/// While no program can run, it draws the response's fallback. Loading the page starts the program again from its
/// saved state, as production does.
pub struct View {
    compiler: Compiler,
    source: dil_compiler::Session,
    /// Whether tokens have come since the program was last run.
    has_new_tokens: bool,
    pool: Arc<Pool>,
    options: Options,
    session: Session,
    host: Host,
    response: Option<Response>,
    listener: Listener,
    messages: Vec<Message>,
    has_new_content: bool,
    is_restart: bool,
}

struct Response {
    program: Program,
    data: Data,
    fallback: String,
}

impl View {
    /// An empty view. The compiler and the pool must have the same catalog, and the host must be
    /// [`live`](dil_host::Options::live).
    pub fn new(compiler: &Compiler, pool: Arc<Pool>, options: Options, host: Host) -> Self {
        Self {
            compiler: compiler.clone(),
            source: compiler.session(),
            has_new_tokens: false,
            session: pool.session(options.clone()),
            pool,
            options,
            host,
            response: None,
            listener: Box::new(|_, _| {}),
            messages: Vec::new(),
            has_new_content: false,
            is_restart: false,
        }
    }

    /// Has a function told of all that the program does, with the state after it: its actions, its errors, and
    /// whether there is state to save. An `Err` means that the sandbox could not be started.
    ///
    /// It is called with the [`Page`](crate::Page) locked, so it must leave any use of that to another thread.
    pub fn with_listener(
        self,
        listener: impl FnMut(Result<&Update, &Error>, &ViewState) + Send + 'static,
    ) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Compiles the model's next text. The program is not run until it is next drawn.
    pub fn push(&mut self, text: &str) -> Result<(), LimitError> {
        self.source.push(text)?;
        self.has_new_tokens = true;
        Ok(())
    }

    /// Says that the model has stopped.
    pub fn finish(&mut self) -> Result<(), LimitError> {
        self.source.finish()?;
        self.run_source();
        Ok(())
    }

    /// Runs a message as a patch stream or an export has it, given its `metadata`. Only this way can components have
    /// data that a server resolved.
    pub fn show(&mut self, metadata: &Value) {
        let dil = &metadata["model_dil_v2"];
        let mut program = Program::new(dil["code"].as_str().unwrap_or_default());
        if let Some(constants) = dil["constants"].as_object() {
            program = program.with_constants(constants);
        }
        if dil["appData"].is_object() {
            program = program.with_app_data(&dil["appData"]);
        }
        let fallback = dil["fallbackMarkdown"].as_str().unwrap_or_default().to_owned();
        self.run(Response { program, data: Data::from_metadata(metadata), fallback });
    }

    /// The state to save.
    pub fn state(&self) -> &ViewState {
        self.session.state()
    }

    /// Replaces the state.
    pub fn set_state(&mut self, state: ViewState) {
        self.perform(|session| session.set_state(state));
    }

    /// Settles a `GenUI.runPluginTool`, by its action's `call`, with the tool's data or the reason that it failed.
    pub fn answer_tool(&mut self, call: u64, result: Result<Value, String>) {
        self.perform(|session| session.answer_tool(call, result));
    }

    /// Starts the program again, with this state.
    pub fn restart(&mut self, state: ViewState) {
        let last_good = self.session.program().cloned();
        self.session = self.pool.session(Options { state, ..self.options.clone() });
        self.messages.clear();
        self.is_restart = true;
        let Some(latest) = self.response.as_ref().map(|response| response.program.clone()) else { return };
        for program in last_good.iter().chain([&latest]) {
            self.perform(|session| session.set_program(program));
        }
    }

    /// Forgets the response and its state, to take another.
    pub fn clear(&mut self) {
        (self.source, self.has_new_tokens, self.response) = (self.compiler.session(), false, None);
        self.restart(ViewState::default());
    }

    fn run_source(&mut self) {
        let output = self.source.output();
        let mut data = Data::default();
        for widget in &output.widgets {
            data.set_slot(&widget.id.to_string(), &json!(widget), widget.is_streaming);
        }
        // Nothing will resolve its components, so they are not left loading.
        let app_data = json!({"opGenui": {"componentResults": {}, "modelDataBindings": {}}});
        let program =
            Program::new(&*output.code).with_constant_list(&output.constants).with_app_data(&app_data);
        self.run(Response { program, data, fallback: output.fallback.clone() });
    }

    fn run(&mut self, response: Response) {
        (self.has_new_tokens, self.has_new_content) = (false, true);
        self.perform(|session| session.set_program(&response.program));
        self.response = Some(response);
    }

    /// Gives what an input caused, if anything.
    fn perform(&mut self, input: impl FnOnce(&mut Session) -> Result<Update, Error>) -> Option<Update> {
        let outcome = input(&mut self.session);
        if outcome.as_ref().is_ok_and(|update| *update == Update::default()) {
            return None;
        }
        (self.listener)(outcome.as_ref(), self.session.state());
        let mut update = outcome.ok()?;
        self.messages.append(&mut update.messages);
        Some(update)
    }
}

impl Content for View {
    fn draw(&mut self) -> Drawing {
        if self.has_new_tokens {
            self.run_source();
        }
        let elements = match &self.response {
            None => Vec::new(),
            Some(response) if self.session.program().is_some() => {
                self.host.draw(self.session.tree(), &response.data)
            }
            Some(response) => {
                let nodes = dil_host::from_markdown(&dil_host::without_markers(&response.fallback));
                self.host.draw(&Tree::from_nodes(nodes).unwrap_or_default(), &response.data)
            }
        };
        Drawing {
            elements,
            messages: take(&mut self.messages),
            has_new_content: take(&mut self.has_new_content),
            is_restart: take(&mut self.is_restart),
        }
    }

    fn handle(&mut self, event: Event) -> Vec<Action> {
        let update = match event {
            Event::User(id, arguments) => self.perform(|session| session.trigger(id, &arguments)),
            Event::Ambient(id, arguments) => self.perform(|session| session.call(id, &arguments)),
            Event::Binding(id, arguments) => (arguments.as_array())
                .filter(|_| dil_host::accepts_call(&arguments))
                .and_then(|arguments| self.perform(|session| session.call(id, arguments))),
            Event::Message(message) => self.perform(|session| session.deliver(&message)),
            Event::Attach(channel) => {
                self.messages.extend(self.session.attach_view(&channel));
                None
            }
            Event::Environment(theme, width) => {
                let environment = Environment { theme, width, ..self.options.environment };
                let is_new = std::mem::replace(&mut self.options.environment, environment) != environment;
                is_new.then(|| self.perform(|session| session.set_environment(environment))).flatten()
            }
        };
        update.into_iter().flat_map(|update| update.actions).filter(is_fit_for_a_browser).collect()
    }

    fn open(&mut self) {
        self.restart(self.state().clone());
    }

    /// The session knows when its tick is due, and is only asked often enough not to be noticeably late.
    fn interval(&self) -> Option<Duration> {
        Some((self.session.interval()? / 10).min(Duration::from_secs(1)))
    }

    fn tick(&mut self) -> bool {
        self.perform(|session| session.advance(Duration::ZERO)).is_some()
    }
}

/// A `javascript:` URL would run in the page.
fn is_fit_for_a_browser(action: &Action) -> bool {
    let url = || Url::parse(action.payload["url"].as_str()?).ok();
    action.kind != "open_url" || url().is_some_and(|url| ["http", "https"].contains(&url.scheme()))
}
