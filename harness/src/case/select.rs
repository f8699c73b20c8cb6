//! Choosing which cases to run.

use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use super::{Case, CaseInfo, hint};
use crate::protocol::Stage;
use crate::spec::Evidence;

/// The filters of a run. A case must meet each kind of filter that is given.
#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Choosing cases")]
pub struct Selection {
    /// Run the cases whose id has this as whole parts, such as `markdown` or `markdown/bold*`
    #[arg(value_name = "PATTERN")]
    pub patterns: Vec<String>,
    /// Run exactly this case
    #[arg(long = "case", value_name = "ID")]
    pub ids: Vec<String>,
    /// Leave out the cases that match this pattern
    #[arg(long, value_name = "PATTERN")]
    pub skip: Vec<String>,
    /// Run the cases about this rule, such as `markdown.bold` or `markdown.*`
    #[arg(long = "rule", value_name = "RULE")]
    pub rules: Vec<String>,
    /// Run the cases of this stage
    #[arg(long = "stage", value_name = "STAGE", value_delimiter = ',')]
    pub stages: Vec<Stage>,
    /// Run the cases of this evidence level
    #[arg(long, value_name = "LEVEL", value_delimiter = ',')]
    pub evidence: Vec<Evidence>,
}

impl Selection {
    /// The cases that it chooses, in order of id. A filter that matches nothing is an error, and so is no case.
    pub fn apply(&self, mut cases: Vec<Case>) -> Result<Vec<Case>> {
        cases.sort_by(|left, right| left.info.id.cmp(&right.info.id));
        if let Some(pair) = cases.windows(2).find(|pair| pair[0].info.id == pair[1].info.id) {
            bail!("two cases have the id {}", pair[0].info.id);
        }
        let compile = |patterns: &[String], globs: fn(&str) -> Vec<String>, test: Test, hint: Hint| {
            let sets = patterns.iter().map(|pattern| {
                let set = glob_set(&globs(pattern))?;
                if !cases.iter().any(|case| test(&set, &case.info)) {
                    let hint = hint(pattern, &cases).map(|hint| format!(": {hint}"));
                    bail!("no case matches `{pattern}`{}", hint.unwrap_or_default());
                }
                Ok(set)
            });
            sets.collect::<Result<Vec<_>>>()
        };
        let by_id: Test = |set, case| set.is_match(&case.id);
        let by_rule: Test = |set, case| case.rules.iter().any(|rule| set.is_match(rule));
        let mut wanted = compile(&self.patterns, whole_parts, by_id, hint::for_id)?;
        wanted.extend(compile(&self.ids, |id| vec![globset::escape(id)], by_id, hint::for_id)?);
        let skipped = compile(&self.skip, whole_parts, by_id, hint::for_id)?;
        let rules = compile(&self.rules, |rule| vec![rule.to_owned()], by_rule, hint::for_rule)?;

        cases.retain(|Case { info, .. }| {
            (wanted.is_empty() || wanted.iter().any(|set| by_id(set, info)))
                && !skipped.iter().any(|set| by_id(set, info))
                && (rules.is_empty() || rules.iter().any(|set| by_rule(set, info)))
                && (self.stages.is_empty() || self.stages.contains(&info.stage))
                && (self.evidence.is_empty() || self.evidence.contains(&info.evidence))
        });
        ensure!(!cases.is_empty(), "no case meets all of the filters");
        Ok(cases)
    }
}

type Test = fn(&GlobSet, &CaseInfo) -> bool;
type Hint = fn(&str, &[Case]) -> Option<String>;

fn whole_parts(pattern: &str) -> Vec<String> {
    let pattern = pattern.trim_matches('/');
    vec![format!("**/{pattern}"), format!("**/{pattern}/**")]
}

fn glob_set(globs: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        set.add(Glob::new(glob)?);
    }
    Ok(set.build()?)
}

/// One of several equal parts of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part, from 1.
    pub index: usize,
    /// How many there are.
    pub count: usize,
}

impl Shard {
    /// Whether the case at this place in the selection is this shard's.
    pub fn holds(self, position: usize) -> bool {
        position.checked_rem(self.count).map(|rest| rest + 1) == Some(self.index)
    }
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (index, count) = text.split_once('/')?;
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()? })
        };
        parse()
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .context("write I/N, with I from 1 to N")
    }
}
