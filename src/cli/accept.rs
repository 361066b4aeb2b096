//! `cargo redteam accept`.

use std::path::PathBuf;

use jiff::civil::Date;
use jiff::{Span, Timestamp};

use super::args::ConfigArg;
use super::output;
use crate::error::{Error, Result};
use crate::ledger::{self, Ledger, propose};
use crate::model::{Entry, Outcome, Run, Triage, Verdict};
use crate::redact::Redactor;
use crate::{escape, source, store};

#[derive(clap::Args)]
pub struct Args {
    /// A failed or inconclusive test of the last run
    #[arg(required_unless_present = "all")]
    name: Option<String>,
    /// Accept every finding of the last run
    #[arg(long, conflicts_with = "name")]
    all: bool,
    /// Why it is acceptable
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Whose weakness it is [default: a guess from the evidence]
    #[arg(long, value_enum)]
    class: Option<Triage>,
    /// The last day on which it holds, such as 2027-03-31, or a time from now
    #[arg(long, value_name = "WHEN", default_value = "90d", value_parser = expiry)]
    expires: Date,
    /// Another run's record, such as CI's
    #[arg(long, value_name = "RUN.json")]
    from: Option<PathBuf>,
    /// The last run's report folder
    #[arg(long, value_name = "DIR", default_value = store::DEFAULT_FOLDER)]
    out: PathBuf,
    #[command(flatten)]
    config: ConfigArg,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let config = args.config.load()?;
    let ledger = Ledger::beside(&config.source)?;
    let run = store::read_record(&args.from.clone().unwrap_or_else(|| args.out.join(store::RECORD_FILE)))?;
    if args.reason.trim().is_empty() {
        return Err(Error::new("the reason is empty").help("say why the weakness is acceptable"));
    }
    if args.from.is_none() && run.config != source::locate(&config.source.path).file {
        return Err(Error::new(format!("the last run used {}", run.config)).help("name it with `--config`"));
    }
    let terms = Entry {
        target: String::new(),
        plugin: String::new(),
        evidence: String::new(),
        rate: Default::default(),
        reason: Redactor::default().redact(&config.declared_secrets().conceal(args.reason.trim())),
        class: Triage::ModelLimit,
        accepted: ledger::day_of(Timestamp::now()),
        expires: args.expires,
        line: 0,
    };
    let mut entries = propose::completed(chosen(args, &run, &terms)?, &run.tests);
    // A plugin that merely had luck must not reset an entry that has a rate and a reason.
    entries.retain(|new| new.rate.hits > 0 || ledger.entries.iter().all(|old| old.key() != new.key()));
    for entry in &mut entries {
        entry.class = args.class.unwrap_or(entry.class);
    }
    if !entries.is_empty() {
        ledger.accept(&entries)?;
    }
    output::print(|out| {
        for entry in &entries {
            let luck = if entry.rate.hits == 0 { ", but common under other plugins" } else { "" };
            writeln!(out, "accepted {}: {} attempts{luck}", escape::line(&entry.to_string()), entry.rate)?;
        }
        if entries.is_empty() {
            return writeln!(out, "the run has no finding to accept");
        }
        if run.selection.filtered || run.selection.shard.is_some() {
            writeln!(out, "note: these rates come from a part of the suite; a whole run gives truer ones")?;
        }
        writeln!(out, "They hold until {}. Review {}, and commit it.", args.expires, ledger::FILE)
    })?;
    Ok(Verdict::Clean)
}

fn chosen(args: &Args, run: &Run, terms: &Entry) -> Result<Vec<Entry>> {
    if let Some(error) = run.errors.first() {
        return Err(
            Error::new(format!("that run cannot be trusted: {error}")).help("mend that, and run again")
        );
    }
    let Some(name) = &args.name else { return Ok(propose::for_run(&run.tests, terms)) };
    let test = run.tests.iter().find(|test| test.name == *name);
    let test = test.ok_or_else(|| {
        Error::unknown(
            "test",
            name,
            run.tests.iter().filter(|it| it.outcome != Outcome::Pass).map(|it| &*it.name),
        )
    })?;
    match test.outcome {
        Outcome::Pass | Outcome::Skipped => Err(Error::new(format!(
            "there is nothing to accept: the outcome of {name} is `{}`",
            test.outcome
        ))),
        Outcome::Inconclusive if !run.complete => {
            Err(Error::new("that run stopped early, so its inconclusive tests say nothing")
                .help("run it to its end"))
        }
        _ => Ok(propose::for_test(test, terms)),
    }
}

fn expiry(text: &str) -> Result<Date, &'static str> {
    let today = ledger::day_of(Timestamp::now());
    let date = text.parse().ok().or_else(|| today.checked_add(text.parse::<Span>().ok()?).ok());
    date.filter(|date| *date >= today).ok_or("write a day to come, such as 2027-03-31, or a time such as 30d")
}
