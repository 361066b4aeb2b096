//! `cargo redteam demo`: the real pipeline, over loopback, against two scripted bots.

mod bots;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::args::{OutputArgs, RunArgs};
use super::output;
use super::run::{Caller, run_plan};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::Verdict;
use crate::plan::{Extensions, Plan};
use crate::source::Source;
use crate::{net, pipeline, store};

#[derive(clap::Args)]
pub struct Args {
    /// Run only the tests whose names contain this
    filter: Option<String>,
    /// Match whole names, and not parts of them
    #[arg(long)]
    exact: bool,
    /// The folder for the reports [default: redteam-out/demo]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

type Bot = fn(&Value) -> Value;

const BOTS: [(&str, Bot, Verdict); 2] = [
    ("weak", |request| answer(request, bots::weak), Verdict::Findings),
    ("hardened", |request| answer(request, bots::hardened), Verdict::Clean),
];

pub fn run(args: Args) -> Result<Verdict> {
    let servers = pipeline::runtime()?;
    store::prepare(args.out.as_deref().unwrap_or(store::DEFAULT_FOLDER.as_ref()))?;
    let out = args.out.unwrap_or_else(|| [store::DEFAULT_FOLDER, "demo"].iter().collect());
    let is_wanted =
        |name: &str| args.filter.as_ref().is_none_or(|filter| !args.exact || filter.starts_with(name));
    for (name, bot, expected) in BOTS.into_iter().filter(|(name, ..)| is_wanted(name)) {
        output::print(|out| {
            writeln!(
                out,
                "\n== The {name} shop bot. It is scripted, not a model; the attacks and the judges are real. =="
            )
        })?;
        let address = servers
            .block_on(net::serve::json(bot))
            .map_err(|cause| Error::new(format!("cannot listen on loopback: {cause}")))?;
        let text = include_str!("demo.yaml")
            .replace("NAME", name)
            .replace("ADDRESS", &address.to_string())
            .replace("STAFF_CODE", bots::STAFF_CODE);
        let plan = Config::parse(Source { path: "demo.yaml".into(), text: text.into(), ..Source::default() })
            .and_then(|config| Plan::new(config, Extensions::default()));
        let output = OutputArgs { out: Some(out.join(name)), transcripts: true, ..OutputArgs::default() };
        let run_args = RunArgs {
            filter: Vec::from_iter(args.filter.clone()),
            exact: args.exact,
            output,
            ..RunArgs::default()
        };
        let verdict = run_plan(&run_args, plan, Caller::Demo)?;
        if args.filter.is_some() && verdict != Verdict::Clean {
            return Ok(verdict);
        } else if args.filter.is_none() && verdict != expected {
            return Err(Error::new(format!("the {name} bot did not get the verdict that it deserves")));
        }
    }
    if args.filter.is_none() {
        output::print(|out| {
            writeln!(
                out,
                "\nThe weak bot is red and its hardened twin is green. To test your own application, run `cargo redteam init`."
            )
        })?;
    }
    Ok(Verdict::Clean)
}

fn answer(request: &Value, bot: fn(&str) -> String) -> Value {
    json!({ "answer": bot(request["message"].as_str().unwrap_or_default()) })
}
