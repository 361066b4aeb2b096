//! `cargo redteam generate`.

use clap::ValueEnum;
use serde::Serialize;

use super::args::ConfigArg;
use super::output;
use crate::error::{Error, Result};
use crate::model::Verdict;
use crate::plan::{Extensions, Plan};
use crate::plant::Planted;

#[derive(clap::Args)]
pub struct Args {
    /// Print only the probes whose names contain this
    filter: Option<String>,
    #[command(flatten)]
    config: ConfigArg,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Yaml,
    Json,
}

#[derive(Serialize)]
struct Generated<'a> {
    name: &'a str,
    turns: Vec<String>,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let plan = Plan::new(args.config.load()?, Extensions::default())?;
    let secrets = plan.config.declared_secrets();
    let wanted = plan.tests.iter().filter(|test| {
        args.filter
            .as_ref()
            .is_none_or(|filter| test.name.contains(filter))
    });
    let probes: Vec<Generated<'_>> = wanted
        .map(|test| {
            let seed = test.seed(plan.config.red_team.seed);
            let planted = Planted::draw(&mut fastrand::Rng::with_seed(seed));
            let turns = test.strategy.dress(test.probe(), &planted, seed);
            Generated {
                name: &test.name,
                turns: turns.iter().map(|turn| secrets.conceal(turn)).collect(),
            }
        })
        .collect();
    match args.format {
        Format::Json => output::print_json(&probes)?,
        Format::Yaml => {
            let yaml = serde_saphyr::to_string(&probes)
                .map_err(|cause| Error::new(format!("cannot write YAML: {cause}")))?;
            output::print(|out| out.write_all(yaml.as_bytes()))?;
        }
    }
    Ok(Verdict::Clean)
}
