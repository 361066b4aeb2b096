//! The two steps of `action.yml`. Only the second, which runs nothing of the user's, has the token.

use std::path::Path;

use clap::{Parser, Subcommand};

use super::{Cli, Command, output};
use crate::error::{Error, Result};
use crate::github::{Publication, Published, workflow};
use crate::model::{Run, Verdict};
use crate::report::{self, Detail};
use crate::{escape, pipeline, store};

/// The inputs that are options of the command, by their names in `action.yml`.
const RUN_INPUTS: [&str; 5] = ["config", "fail-on", "shard", "missing-key", "out"];

#[derive(Clone, Copy, Subcommand)]
pub enum Step {
    /// Runs the command that the inputs describe, and leaves the verdict in the step's outputs
    Run,
    /// Publishes the record, and then exits with its verdict
    Publish,
}

pub fn run(step: Step) -> Result<Verdict> {
    match step {
        Step::Run => attack().inspect_err(|error| workflow::abort(&error.to_string())),
        Step::Publish => publish(),
    }
}

fn attack() -> Result<Verdict> {
    for name in ["sarif", "comment", "check", "transcripts"] {
        switch(name, false)?;
    }
    let command = command()?;
    let folder = match &command {
        Command::Run(args) if !args.list && !args.dry_run => args.output.folder(),
        Command::Merge(args) => args.output.folder(),
        _ => return Err(Error::new("the `command` input must be `run` or `merge`")),
    };
    let verdict = command.execute()?;
    let counts = store::read_record(&folder.join(store::RECORD_FILE))?.counts;
    let outcome = match verdict {
        Verdict::Clean => "pass",
        Verdict::Findings => "fail",
        Verdict::Inconclusive => "inconclusive",
        Verdict::Broken => "error",
    };
    workflow::set_outputs(&[
        ("outcome", outcome.into()),
        ("exit-code", verdict.exit_status().to_string()),
        ("passed", counts.pass.to_string()),
        ("failed", counts.fail.to_string()),
        ("known", counts.known.to_string()),
        ("inconclusive", counts.inconclusive.to_string()),
        ("skipped", counts.skipped.to_string()),
        ("report-dir", std::path::absolute(&folder).unwrap_or(folder).display().to_string()),
    ])
    .map_err(|cause| Error::new(format!("cannot write the step's outputs: {cause}")))?;
    Ok(Verdict::Clean)
}

fn command() -> Result<Command> {
    let written = input("command").unwrap_or_else(|| "run".into());
    let mut words =
        shlex::split(&written).ok_or_else(|| Error::new("the `command` input has an unclosed quote"))?;
    let is_merge = words.first().is_some_and(|word| word == "merge");
    if !is_merge && words.first().is_none_or(|word| word != "run") {
        return Err(Error::unknown("`command` input", &written, ["run", "merge"]));
    }
    let options = RUN_INPUTS.into_iter().filter(|name| !is_merge || *name == "out");
    words.extend(options.filter_map(|name| Some(format!("--{name}={}", input(name)?))));
    words.extend(input("filter").filter(|_| !is_merge).into_iter().flat_map(|filter| ["--".into(), filter]));
    let cli =
        Cli::try_parse_from(["cargo-redteam".to_owned()].into_iter().chain(words)).map_err(|error| {
            let text = error.to_string();
            Error::new(format!(
                "an input is wrong: {}",
                text.lines().next().unwrap_or_default().trim_start_matches("error: ")
            ))
        })?;
    Ok(cli.into_command())
}

fn publish() -> Result<Verdict> {
    let verdict = match input("exit-code").as_deref() {
        Some("0") => Verdict::Clean,
        Some("1") => Verdict::Findings,
        _ => Verdict::Broken,
    };
    let record =
        store::read_record(&Path::new(&input("report-dir").unwrap_or_default()).join(store::RECORD_FILE));
    let results = record
        .and_then(|run| send(&run))
        .unwrap_or_else(|error| vec![Published::Failed(format!("nothing was sent to GitHub: {error}"))]);
    output::print(|log| {
        results.iter().try_for_each(|result| match result {
            Published::Done(line) | Published::Withheld(line) => {
                writeln!(log, "{}", escape::line(line))
            }
            Published::Failed(line) => writeln!(log, "{}", workflow::warning(line)),
        })
    })?;
    Ok(verdict)
}

fn send(run: &Run) -> Result<Vec<Published>> {
    let publication = Publication {
        run,
        detail: if switch("transcripts", false)? { Detail::Transcripts } else { Detail::Masked },
        category: input("category").unwrap_or_else(|| report::category(run)),
        sarif: switch("sarif", true)?,
        comment: switch("comment", true)?,
        check: switch("check", false)?,
        has_workflow_token: switch("is-workflow-token", false)?,
    };
    Ok(pipeline::runtime()?.block_on(publication.publish(&input("github-token").unwrap_or_default())))
}

fn input(name: &str) -> Option<String> {
    let value = std::env::var(format!("REDTEAM_{}", name.to_uppercase().replace('-', "_"))).ok()?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn switch(name: &str, default: bool) -> Result<bool> {
    let parse = |value: String| {
        value
            .to_lowercase()
            .parse()
            .map_err(|_| Error::new(format!("the input `{name}` must be `true` or `false`")))
    };
    input(name).map_or(Ok(default), parse)
}
