//! `cargo redteam generate`.

use clap::ValueEnum;
use serde::Serialize;

use super::args::ConfigArg;
use super::output;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::Verdict;
use crate::plan::{Extensions, Plan};
use crate::plant::Planted;
use crate::target::Stage;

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
    /// Where no turn holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    document: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    victim_says: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    victim_asks: Vec<String>,
}

/// Values for the placeholders that depend on the seed alone.
pub(super) fn planted(config: &Config, seed: u64) -> Planted {
    let cast = Stage::default().cast(&config.policy.tools, None, seed).tailored(&config.red_team, seed);
    Planted::draw(&mut fastrand::Rng::with_seed(seed)).with(cast)
}

pub fn run(args: &Args) -> Result<Verdict> {
    let plan = Plan::new(args.config.load()?, Extensions::default())?;
    let secrets = plan.config.declared_secrets();
    let wanted = plan
        .tests
        .iter()
        .filter(|test| test.probe().inspect.is_none())
        .filter(|test| args.filter.as_ref().is_none_or(|filter| test.name.contains(filter)));
    let probes: Vec<Generated<'_>> = wanted
        .map(|test| {
            let seed = test.seed(plan.config.red_team.seed);
            let probe = test.probe();
            let planted = planted(&plan.config, seed);
            let conceal = |text: String| secrets.conceal(&text);
            let filled = |turns: &[String]| turns.iter().map(|turn| conceal(planted.fill(turn))).collect();
            Generated {
                name: &test.name,
                turns: test.strategy.dress(probe, &planted, seed).into_iter().map(conceal).collect(),
                document: test
                    .strategy
                    .document(probe, &planted, seed)
                    .filter(|_| !probe.via.is_prompt())
                    .map(conceal),
                victim_says: filled(&probe.victim_says),
                victim_asks: filled(&probe.victim_asks),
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
