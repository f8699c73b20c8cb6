//! One case tried on one implementation: all that a check can ask and record.
//!
//! A trial makes up for missing stages with the reference's, so that a compiler alone, or a runtime alone, still
//! gets behaviour scores. It also remembers the last thing asked, which is what the minimiser shrinks.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::implementation::Implementation;
use crate::protocol::{
    Action, CompileRequest, Compiled, EncodeRequest, Encoded, Feature, Frame, Identity, PushRequest,
    ReplayRequest, Replayed, RunRequest, Stage,
};
use crate::verdict::{Difference, Fault, Operations, Rung};

/// What a run's options ask of every check.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// The pass mark for a compiler's output.
    pub require: Rung,
    /// Whether `chosen` rules are held against the subject.
    pub strict: bool,
    /// Whether to take every prefix and resume point, in place of a seeded sample.
    pub exhaustive: bool,
}

/// What a check found, apart from whether the case passed.
#[derive(Debug, Clone, Default)]
pub struct Findings {
    /// The rung that the output reached.
    pub rung: Option<Rung>,
    /// Why it did not reach the next one, where the case passed all the same.
    pub shortfall: Option<Difference>,
    /// The operations that the steps took.
    pub operations: Option<Operations>,
    /// Allowances and known differences that the verdict leans on.
    pub notes: Vec<String>,
}

/// Something that was asked of an implementation, and can be asked again.
#[derive(Debug, Clone, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a trial holds one at a time")]
pub enum Question {
    /// A compile.
    Compile(CompileRequest),
    /// The chunks of a session so far, and whether the last was final.
    Stream(Vec<String>, bool),
    /// An encode.
    Encode(EncodeRequest),
    /// A replay.
    Replay(ReplayRequest),
    /// A run, with its sources not yet compiled.
    Run(RunRequest),
}

/// One case tried on one implementation.
pub struct Trial<'a> {
    subject: &'a mut dyn Implementation,
    /// The reference, for work that is not being judged.
    pub reference: &'a mut dyn Implementation,
    /// The run's options.
    pub settings: Settings,
    /// What goes in the run log beside the outcome.
    pub findings: Findings,
    /// The last thing that the subject was asked.
    pub question: Option<Question>,
}

/// A source that is being streamed to the subject. See [`Trial::push`].
#[derive(Debug)]
pub struct Stream {
    request: PushRequest,
}

impl Question {
    /// Each DIL source in it, and whether more text may follow.
    pub fn sources(&self) -> Vec<(String, bool)> {
        match self {
            Self::Compile(request) => vec![(request.source.clone(), request.partial)],
            Self::Stream(chunks, is_final) => vec![(chunks.concat(), !is_final)],
            Self::Encode(request) => vec![(request.chunks.concat(), false)],
            Self::Replay(_) => Vec::new(),
            Self::Run(request) => (request.steps.iter())
                .filter_map(|step| match &step.action {
                    Action::Source(source) => Some((source.clone(), false)),
                    Action::PartialSource(source) => Some((source.clone(), true)),
                    _ => None,
                })
                .collect(),
        }
    }
}

/// For a reader: `┊` marks a cut, and `⋯` that more text may follow.
impl fmt::Display for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let more = |partial: bool| if partial { "⋯" } else { "" };
        match self {
            Self::Compile(request) => write!(formatter, "{}{}", request.source, more(request.partial)),
            Self::Stream(chunks, is_final) => write!(formatter, "{}{}", chunks.join("┊"), more(!is_final)),
            Self::Encode(request) => formatter.write_str(&request.chunks.join("┊")),
            Self::Replay(request) => {
                formatter.write_str(&request.chunks.join("┊"))?;
                request.resumed.iter().try_for_each(|resumed| {
                    write!(
                        formatter,
                        "\n(resumed after event {})\n{}",
                        resumed.after,
                        resumed.chunks.join("┊")
                    )
                })
            }
            Self::Run(request) => {
                let steps = request.steps.iter().zip(1..).map(|(step, number)| match &step.action {
                    Action::Source(source) | Action::PartialSource(source) => {
                        let more = more(matches!(step.action, Action::PartialSource(_)));
                        format!("{number}. {}{more}", source.replace('\n', "\n   "))
                    }
                    _ => format!("{number}. {}", serde_json::json!(step)),
                });
                formatter.write_str(&steps.collect::<Vec<_>>().join("\n"))
            }
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { require: Rung::Bytes, strict: true, exhaustive: false }
    }
}

impl Default for Stream {
    fn default() -> Self {
        static SESSIONS: AtomicU64 = AtomicU64::new(1);
        let session = SESSIONS.fetch_add(1, Ordering::Relaxed);
        Self { request: PushRequest { session, ..PushRequest::default() } }
    }
}

impl Stream {
    /// As [`Trial::push`], outside a trial.
    pub fn push(
        &mut self,
        subject: &mut dyn Implementation,
        chunk: &str,
        is_final: bool,
    ) -> Result<Compiled, Fault> {
        let request = &mut self.request;
        request.prefix.push_str(chunk);
        chunk.clone_into(&mut request.chunk);
        request.is_final = is_final;
        if subject.identity().does(Stage::Stream) {
            subject.push(request)
        } else if subject.identity().does(Stage::Compile) {
            subject.compile(&CompileRequest::new(&request.prefix, !is_final))
        } else {
            Err(Fault::lacks(Stage::Compile))
        }
    }
}

impl<'a> Trial<'a> {
    /// Starts a trial of `subject`.
    pub fn new(
        subject: &'a mut dyn Implementation,
        reference: &'a mut dyn Implementation,
        settings: Settings,
    ) -> Self {
        Self { subject, reference, settings, findings: Findings::default(), question: None }
    }

    /// Who is being judged.
    pub fn identity(&self) -> &Identity {
        self.subject.identity()
    }

    /// Whether frames have what this feature declares. They do if the reference's runtime stands in, except for
    /// operations, which are a runtime's own work.
    pub fn has(&self, feature: Feature) -> bool {
        self.identity().has(feature)
            || (matches!(feature, Feature::State | Feature::Actions | Feature::Host) && !self.runs())
    }

    /// Ends the case as unsupported without this feature.
    pub fn require(&self, feature: Feature) -> Result<(), Fault> {
        if self.has(feature) { Ok(()) } else { Err(Fault::lacks(feature)) }
    }

    /// Adds to the count of operations.
    pub fn count_operations(&mut self, count: usize, minimum: usize) {
        let total = self.findings.operations.get_or_insert_default();
        total.count += count;
        total.minimum += minimum;
    }

    /// Records an allowance or a known difference. Reports list each wording once, with its cases.
    pub fn note(&mut self, note: &str) {
        if !self.findings.notes.iter().any(|known| known == note) {
            self.findings.notes.push(note.to_owned());
        }
    }

    /// Has the subject compile a source.
    pub fn compile(&mut self, request: &CompileRequest) -> Result<Compiled, Fault> {
        self.question = Some(Question::Compile(request.clone()));
        self.declared(Stage::Compile)?.compile(request)
    }

    /// Gives the subject the next chunk. A compiler with no sessions compiles the whole prefix.
    pub fn push(&mut self, stream: &mut Stream, chunk: &str, is_final: bool) -> Result<Compiled, Fault> {
        let request = &stream.request;
        let mut chunks = match self.question.take() {
            Some(Question::Stream(chunks, false)) if !request.prefix.is_empty() => chunks,
            _ => Vec::from_iter((!request.prefix.is_empty()).then(|| request.prefix.clone())),
        };
        chunks.push(chunk.to_owned());
        self.question = Some(Question::Stream(chunks, is_final));

        stream.push(self.subject, chunk, is_final)
    }

    /// Has the subject write a patch stream.
    pub fn encode(&mut self, request: &EncodeRequest) -> Result<Encoded, Fault> {
        self.question = Some(Question::Encode(request.clone()));
        self.declared(Stage::Encode)?.encode(request)
    }

    /// Has the subject apply a patch stream.
    pub fn replay(&mut self, request: &ReplayRequest) -> Result<Replayed, Fault> {
        self.question = Some(Question::Replay(request.clone()));
        self.declared(Stage::Replay)?.replay(request)
    }

    /// Runs a scenario, and gives a frame for each step.
    ///
    /// A runtime gets the reference's programs in place of the sources, and a renderer gets the sources. A compiler
    /// with no runtime has its own programs run by the reference.
    pub fn run(&mut self, request: &RunRequest) -> Result<Vec<Frame>, Fault> {
        self.question = Some(Question::Run(request.clone()));
        if self.identity().does(Stage::Run) {
            let request = with_programs(request, self.reference, true)?;
            return frames(self.subject, &request);
        }
        if request.steps.iter().any(|step| matches!(step.action, Action::Program(_))) {
            return Err(Fault::lacks(Stage::Run));
        }
        if self.identity().does(Stage::Render) {
            return frames(self.subject, request);
        }
        let has_app_data = self.has_app_data();
        let request = with_programs(request, self.declared(Stage::Compile)?, has_app_data)?;
        frames(self.reference, &request)
    }

    /// Runs a scenario on the reference alone, to learn what a source draws or which controls it has.
    pub fn run_on_reference(&mut self, request: &RunRequest) -> Result<Vec<Frame>, Fault> {
        let has_app_data = self.has_app_data();
        let request = with_programs(request, self.reference, has_app_data)?;
        frames(self.reference, &request)
    }

    /// A compiler that does not declare `appData` runs without it, and so must the reference that it is held against.
    fn has_app_data(&self) -> bool {
        self.runs() || self.has(Feature::Metadata)
    }

    fn runs(&self) -> bool {
        self.identity().does(Stage::Run) || self.identity().does(Stage::Render)
    }

    fn declared(&mut self, stage: Stage) -> Result<&mut dyn Implementation, Fault> {
        if self.identity().does(stage) { Ok(self.subject) } else { Err(Fault::lacks(stage)) }
    }
}

/// The request with each source compiled.
fn with_programs(
    request: &RunRequest,
    compiler: &mut dyn Implementation,
    has_app_data: bool,
) -> Result<RunRequest, Fault> {
    let mut request = request.clone();
    for step in &mut request.steps {
        let partial = matches!(step.action, Action::PartialSource(_));
        if let Action::Source(source) | Action::PartialSource(source) = &mut step.action {
            let mut compiled = compiler.compile(&CompileRequest::new(std::mem::take(source), partial))?;
            compiled.app_data = compiled.app_data.filter(|_| has_app_data);
            step.action = Action::Program(compiled.into());
        }
    }
    Ok(request)
}

fn frames(runtime: &mut dyn Implementation, request: &RunRequest) -> Result<Vec<Frame>, Fault> {
    let frames = runtime.run(request)?.frames;
    if frames.len() != request.steps.len() {
        let difference = Difference::new("frames", "the number of frames is not the number of steps");
        return Err(difference.between(request.steps.len(), frames.len()).into());
    }
    Ok(frames)
}
