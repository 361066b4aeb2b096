//! `cargo redteam plugins` and `cargo redteam strategies`.

use serde_json::json;

use super::args::ConfigArg;
use super::output;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::model::Verdict;
use crate::{escape, strategy};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArg,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn plugins(args: &Args) -> Result<Verdict> {
    let plugins = Catalog::load(&args.config.load_if_any()?.source)?.all()?;
    if args.json {
        let rows = plugins.iter().map(|plugin| {
            json!({
                "id": plugin.id,
                "category": plugin.category,
                "severity": plugin.severity,
                "description": plugin.info.description,
                "cases": plugin.cases.len(),
                "maps": plugin.info.maps,
            "examples": plugin.examples,
            })
        });
        output::print_json(&rows.collect::<Vec<_>>())?;
    } else {
        let about = |plugin: &crate::catalog::Plugin| {
            format!(
                "{:8} {:3} cases  {}",
                plugin.severity,
                plugin.cases.len(),
                plugin.info.description
            )
        };
        table(
            plugins
                .iter()
                .map(|plugin| (plugin.id.as_str(), about(plugin)))
                .collect(),
        )?;
    }
    Ok(Verdict::Clean)
}

pub fn strategies(args: &Args) -> Result<Verdict> {
    let strategies = strategy::built_in();
    if args.json {
        let rows = strategies
            .iter()
            .map(|strategy| json!({ "id": strategy.id(), "description": strategy.description() }));
        output::print_json(&rows.collect::<Vec<_>>())?;
    } else {
        table(
            strategies
                .iter()
                .map(|strategy| (strategy.id(), strategy.description().to_owned()))
                .collect(),
        )?;
    }
    Ok(Verdict::Clean)
}

fn table(rows: Vec<(&str, String)>) -> Result<()> {
    let width = rows.iter().map(|(id, _)| id.len()).max().unwrap_or(0);
    output::print(|out| {
        rows.iter()
            .try_for_each(|(id, about)| writeln!(out, "{id:width$}  {}", escape::log(about.trim())))
    })
}
