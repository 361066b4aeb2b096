//! `cargo redteam [run]`, and the `main` of a `[[test]]` target.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::{ConfigArg, MissingKey, RunArgs};
use super::output;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::github::workflow;
use crate::model::{Run, Selection, Verdict};
use crate::pipeline::{self, DEFAULT_CONCURRENCY, Pipeline, Settings};
use crate::plan::{Plan, Test};
use crate::redact::Redactor;
use crate::runner::Runner;
use crate::suite::Suite;
use crate::{harness, hash, source, store};

#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    Command,
    /// `cargo test` passes every test target the filters that are meant for any of them.
    TestTarget,
    /// Its findings are staged, and so no matter for a workflow.
    Demo,
}

pub fn run(args: &RunArgs, suite: Suite, caller: Caller) -> Result<Verdict> {
    let config = ConfigArg { config: args.config.config.clone().or(suite.config) };
    let config = if suite.extensions.targets.is_empty() { config.load() } else { config.load_if_any() };
    let plan = config.and_then(|config| {
        Plan::new(Config { fail_on: args.fail_on.unwrap_or(config.fail_on), ..config }, suite.extensions)
    });
    let trusted = if args.list { Ok(()) } else { workflow::refuse_untrusted_event() };
    run_plan(args, trusted.and(plan), caller)
}

/// Even a plan that failed leaves reports, so that no stale green one remains.
pub fn run_plan(args: &RunArgs, plan: Result<Plan>, caller: Caller) -> Result<Verdict> {
    args.output.set_colours();
    let libtest = args.libtest();
    let in_shard = |test: &Test| args.shard.is_none_or(|shard| test.is_in(shard));
    if args.list {
        harness::list(&libtest, plan?.tests.iter().filter(|test| in_shard(test)));
        return Ok(Verdict::Clean);
    }
    if args.dry_run {
        return dry_run(args, &plan?);
    }
    if let Ok(plan) = &plan
        && caller == Caller::TestTarget
        && !plan.tests.is_empty()
        && !plan
            .tests
            .iter()
            .any(|test| harness::selects(&libtest, test) && !(args.ignored && test.is_skipped()))
    {
        harness::show_none(&libtest, plan.tests.len());
        return Ok(Verdict::Clean);
    }

    store::prepare(&args.output.folder())?;
    store::remove_reports(&report_folder(args));
    let config = plan.as_ref().map_or(args.config.path(), |plan| &plan.config.source.path);
    let mut run = Run {
        config: source::locate(config).file,
        rerun: rerun_command(args, caller),
        selection: Selection { shard: args.shard, filter: args.filters(), ..Selection::default() },
        ..Run::begin()
    };
    let redactor = Arc::new(Redactor::default());
    if let Err(error) = plan.and_then(|plan| attack(args, plan, &redactor, &mut run)) {
        run.complete = false;
        run.errors.push(redactor.redact(&error.to_string()));
    }
    args.output.conclude(&mut run, &report_folder(args), caller)?;
    Ok(run.verdict())
}

fn attack(args: &RunArgs, plan: Plan, redactor: &Arc<Redactor>, run: &mut Run) -> Result<()> {
    let libtest = args.libtest();
    let (planned, plan_hash) = (plan.tests.len(), plan.hash());
    let Plan { config, tests: mut selected, ledger, notes, .. } = plan;
    selected.retain(|test| harness::selects(&libtest, test));
    let left_out = planned - selected.len();
    run.selection = Selection { planned, plan_hash, filtered: left_out > 0, ..run.selection.clone() };
    (run.seed, run.notes) = (config.red_team.seed, notes);
    if selected.is_empty() {
        return Err(nothing_selected(planned));
    }
    let any_applies = selected.iter().any(|test| test.obstacle.is_none());
    selected.retain(|test| args.shard.is_none_or(|shard| test.is_in(shard)));

    let runtime = pipeline::runtime()?;
    Pipeline::new(&config, selected, settings(args), redactor)?.accepting(ledger).execute(
        &runtime,
        run,
        |board, run| {
            if args.output.report().is_none() {
                harness::show(&libtest, board, left_out, run, args.output.log_detail());
            }
        },
    );
    // A function under test that blocks for ever must not keep the reports from being written.
    runtime.shutdown_background();
    let is_idle_shard = args.shard.is_some() && any_applies && run.counts.skipped == run.tests.len();
    if !is_idle_shard {
        run.require_a_judged_test();
    }
    Ok(())
}

fn dry_run(args: &RunArgs, plan: &Plan) -> Result<Verdict> {
    let libtest = args.libtest();
    let mut tests: Vec<Test> =
        plan.tests.iter().filter(|test| harness::selects(&libtest, test)).cloned().collect();
    if tests.is_empty() {
        return Err(nothing_selected(plan.tests.len()));
    }
    tests.retain(|test| args.shard.is_none_or(|shard| test.is_in(shard)));
    let mut lines = Vec::new();
    let mut total = 0;
    for target in &plan.targets {
        let own: Vec<&Test> = tests.iter().filter(|test| Arc::ptr_eq(&test.target, target)).collect();
        let requests = Runner::estimate(
            &own,
            plan.config.controls.len(),
            args.repeat.unwrap_or(1),
            &plan.config.red_team,
        );
        let unfit = own.iter().filter(|test| test.obstacle.is_some()).count();
        lines.push(format!(
            "{}: {} tests, of which {unfit} cannot apply; {requests} requests, controls included",
            target.name,
            own.len()
        ));
        total += requests;
    }
    if let Some(limit) = plan.config.limits.requests.filter(|limit| total as u64 > *limit) {
        lines.push(format!(
            "warning: {total} requests are over `limits.requests` ({limit}), so the run would not finish"
        ));
    }
    if let Err(error) = Pipeline::new(&plan.config, tests, settings(args), &Arc::default()) {
        let is_unset = error.unset().is_some();
        let error = plan.config.declared_secrets().conceal_error(&error);
        // A config can be checked where its keys are not at hand.
        if !is_unset {
            return Err(error);
        }
        lines.push(format!("warning: a real run would stop: {}", crate::escape::log(&error.to_string())));
    }
    output::print(|out| writeln!(out, "{}\ndry run: nothing was sent", lines.join("\n")))?;
    Ok(Verdict::Clean)
}

fn nothing_selected(planned: usize) -> Error {
    match planned {
        0 => Error::new("the config selects no test")
            .help("name at least one plugin and one strategy under `red_team`"),
        _ => Error::new(format!("the filter matches none of the {planned} tests"))
            .help("`--list` shows their names"),
    }
}

pub(super) fn settings(args: &RunArgs) -> Settings {
    Settings {
        concurrency: args.test_threads.map_or(DEFAULT_CONCURRENCY, usize::from),
        repeat: args.repeat.unwrap_or(1),
        detail: args.output.log_detail(),
        keeps_harm: args.output.transcripts,
        skips_missing_keys: args.missing_key == MissingKey::Skip,
        shared_counter: nextest_run()
            .map(|id| args.output.folder().join(format!("nextest/requests-{:016x}", hash::stable([id])))),
    }
}

/// nextest runs each test in a process of its own, so each gets a folder of its own.
fn report_folder(args: &RunArgs) -> PathBuf {
    match args.filter.first().filter(|_| args.exact && nextest_run().is_some()) {
        Some(name) => args
            .output
            .folder()
            .join("nextest")
            .join(name.split("::").filter(|part| !part.starts_with(['.', '/'])).collect::<PathBuf>()),
        None => args.output.folder(),
    }
}

fn nextest_run() -> Option<String> {
    std::env::var("NEXTEST_RUN_ID").ok()
}

fn rerun_command(args: &RunArgs, caller: Caller) -> String {
    let mut command = match caller {
        Caller::Command => format!("{}cargo redteam", change_of_folder().unwrap_or_default()),
        Caller::Demo => "cargo redteam demo".to_owned(),
        Caller::TestTarget => {
            // Cargo names a test's program `NAME-HASH`, with `_` for each `-`, which the glob undoes.
            let program = std::env::args().next().unwrap_or_default();
            let stem = Path::new(&program).file_stem().unwrap_or_default().to_string_lossy();
            format!(
                "cargo test --test {} --",
                quoted(&stem.rsplit_once('-').map_or(&*stem, |(name, _)| name).replace('_', "?"))
            )
        }
    };
    if let Some(config) = &args.config.config {
        command += &format!(" --config {}", quoted(&config.to_string_lossy()));
    }
    if let Some(repeat) = args.repeat {
        command += &format!(" --repeat {repeat}");
    }
    command
}

/// Whoever reads a workflow's results stands at the repository's root.
fn change_of_folder() -> Option<String> {
    let workspace = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok()?;
    let here = Path::new(".").canonicalize().ok()?;
    let folder = here.strip_prefix(workspace).ok()?.to_str().filter(|folder| !folder.is_empty())?;
    Some(format!("cd {} && ", quoted(folder)))
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
