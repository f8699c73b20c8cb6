//! `dil bench`.

use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dil_compiler::Compiler;
use dil_generator::Shape;
use indicatif::{ProgressBar, ProgressStyle};

use super::report::print_styled;
use super::test::{adapter_candidates, check_quotes, seconds};
use super::{CompilerOptions, Status};
use crate::bench::{Conformance, Contender, Input, Plan};
use crate::implementation::{Reference, Restarts};
use crate::protocol::Stage;
use crate::run::{self, Candidate};
use crate::spec::Evidence;
use crate::verdict::Rung;
use crate::{case, input, report, terminal};

const RESTARTS: usize = 20;
/// The largest generated source. The generator's statements pass the compiler's limit on names soon after it.
const GENERATED_BYTES: u32 = 3_000_000;

/// Time the reference, and any adapters, against production's 290 ms between recompiles
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  dil bench                                   Generated sources of two shapes and three sizes
  dil bench answer.dil.md --adapter "node adapter.mjs"
  dil bench --shape cjk,table --size 6000
  dil bench --json > speed.json               For `dil report --bench`"#)]
pub struct Args {
    /// Sources to time, in place of generated ones
    #[arg(value_name = "FILE", conflicts_with_all = ["shapes", "sizes"])]
    files: Vec<PathBuf>,
    /// Also time the implementation that this command starts. May be repeated
    #[arg(long = "adapter", value_name = "CMD")]
    adapters: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The shapes of the generated sources
    #[arg(long = "shape", value_name = "SHAPE", value_delimiter = ',', default_value = "dashboard,prose", value_parser = shape())]
    shapes: Vec<Shape>,
    /// Their sizes
    #[arg(long = "size", value_name = "BYTES", value_delimiter = ',', default_value = "2500,25000,250000", value_parser = 1..=i64::from(GENERATED_BYTES))]
    sizes: Vec<i64>,
    /// What makes them [default: the time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How often each figure is taken, each time in a fresh process
    #[arg(long, value_name = "N", default_value = "5")]
    rounds: NonZero<usize>,
    /// Do not run the conformance suite for the scores beside the figures
    #[arg(long)]
    no_score: bool,
    /// Show a time even if its result is wrong
    #[arg(long)]
    allow_wrong: bool,
    /// How long an adapter may take over one reply, which may be for a whole stream
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    options: CompilerOptions,
}

fn shape() -> impl TypedValueParser<Value = Shape> {
    PossibleValuesParser::new(Shape::ALL.map(Shape::name)).map(|name| {
        Shape::ALL.into_iter().find(|shape| shape.name() == name).expect("it is a possible value")
    })
}

pub fn run(args: Args, out: &mut dyn Write) -> Result<Status> {
    check_quotes(&args.adapters, &args.files)?;
    let compiler = args.options.compiler()?;
    let inputs = args.inputs(&compiler)?;
    // The reference is an adapter too, so that it has a fresh process and a memory of its own like the others.
    let dil = std::env::current_exe().context("cannot find this program")?;
    let own = shell_words::join([&*dil.to_string_lossy(), "adapter"]);
    let commands: Vec<_> = [own].into_iter().chain(args.adapters.iter().cloned()).collect();
    let catalog = args.options.catalog.as_ref().map(|_| serde_json::json!(compiler.catalog()));
    let candidates = adapter_candidates(&commands, args.timeout, catalog, Rung::Tree, false)?;

    let style = ProgressStyle::with_template("{bar:40.cyan/dim} {wide_msg}")?.progress_chars("━╸━");
    let progress = ProgressBar::new((args.rounds.get() * inputs.len()) as u64).with_style(style);
    let mut contenders = Vec::new();
    for candidate in candidates {
        progress.set_message(format!("scoring {}", terminal::safe_line(&candidate.entrant.name)));
        let conformance = if args.no_score { Conformance::new() } else { score(&candidate, &compiler)? };
        let Candidate { entrant, start } = candidate;
        let start = Box::new(move || start(Restarts::new(RESTARTS)));
        contenders.push(Contender { name: entrant.name, identity: entrant.identity, conformance, start });
    }

    let seed = args
        .seed
        .unwrap_or_else(|| SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
    let plan = Plan {
        contenders: &contenders,
        inputs: &inputs,
        rounds: args.rounds.get(),
        seed,
        allow_wrong: args.allow_wrong,
    };
    let results = run::with_deep_stack(|| {
        plan.execute(&mut Reference::new(compiler.clone()), |input| {
            progress.set_message(terminal::safe_line(input).into_owned());
            progress.inc(1);
        })
    })?;
    progress.finish_and_clear();

    if args.json {
        writeln!(out, "{}", serde_json::to_string(&results)?)?;
    } else {
        print_styled(out, |out| report::speed::write(out, &results))?;
    }
    if !results.optimised {
        terminal::warn(
            "this dil is not optimised, so the reference's times are several times too long: use --release",
        );
    }
    let is_sound = results.results.iter().all(|result| result.problems.is_empty());
    Ok(if is_sound { Status::Success } else { Status::ChecksFailed })
}

impl Args {
    fn inputs(&self, compiler: &Compiler) -> Result<Vec<Input>> {
        let mut inputs = Vec::new();
        for path in &self.files {
            let (name, text) = (input::name(path).to_string(), input::read_source(path)?);
            compiler.compile(&text).with_context(|| format!("cannot compile {name}"))?;
            inputs.push(Input::File { name, text });
        }
        if inputs.is_empty() {
            let sized = |&shape| self.sizes.iter().map(move |&bytes| Input::Generated(shape, bytes as usize));
            inputs.extend(self.shapes.iter().flat_map(sized));
        }
        for (place, name) in inputs.iter().map(Input::name).enumerate() {
            ensure!(inputs[..place].iter().all(|earlier| earlier.name() != name), "{name} is given twice");
        }
        Ok(inputs)
    }
}

/// Its scores on the cases that bind any implementation, in the stages that it declares and that are timed.
fn score(candidate: &Candidate, compiler: &Compiler) -> Result<Conformance> {
    let mut cases = case::load_builtin(compiler)?;
    let is_timed = |stage| stage != Stage::Sandbox && candidate.entrant.identity.claims(stage);
    cases.retain(|case| case.info.evidence < Evidence::Chosen && is_timed(case.info.stage));
    let plan = run::Plan {
        candidates: std::slice::from_ref(candidate),
        cases: &cases,
        reference: &|| Reference::new(compiler.clone()),
        exhaustive: false,
        jobs: std::thread::available_parallelism().map_or(1, NonZero::get),
        restarts: RESTARTS,
    };
    let mut conformance = Conformance::new();
    plan.execute(|result| {
        let case = &cases.iter().find(|case| case.info.id == result.case).expect("it was run").info;
        conformance.entry(case.stage).or_default().entry(case.evidence).or_default().add(&result);
        Ok(())
    })?;
    Ok(conformance)
}
