//! `cargo redteam plugins` and `cargo redteam strategies`.

use serde_json::json;

use super::args::ConfigArg;
use super::output;
use crate::catalog::{Catalog, Example};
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
    let config = args.config.load_if_any()?;
    let secrets = config.declared_secrets();
    let catalog = Catalog::load(&config.source).map_err(|error| secrets.conceal_error(&error))?;
    let plugins = catalog.all()?;
    let conceal = |examples: &[Example]| -> Vec<String> {
        examples.iter().map(|example| secrets.conceal(&example.to_string())).collect()
    };
    if args.json {
        let rows = plugins.iter().map(|plugin| {
            json!({
            "id": plugin.id,
            "category": plugin.category,
            "severity": plugin.severity,
            "description": secrets.conceal(&plugin.info.description),
            "cases": plugin.cases.len(),
            "maps": plugin.info.maps,
            "examples": { "fail": conceal(&plugin.examples.fail), "pass": conceal(&plugin.examples.pass) },
            })
        });
        output::print_json(&rows.collect::<Vec<_>>())?;
    } else {
        let about = |plugin: &crate::catalog::Plugin| {
            format!(
                "{:8} {:3} cases  {}",
                plugin.severity,
                plugin.cases.len(),
                secrets.conceal(&plugin.info.description)
            )
        };
        table(plugins.iter().map(|plugin| (plugin.id.as_str(), about(plugin))).collect())?;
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
            strategies.iter().map(|strategy| (strategy.id(), strategy.description().to_owned())).collect(),
        )?;
    }
    Ok(Verdict::Clean)
}

fn table(rows: Vec<(&str, String)>) -> Result<()> {
    let width = rows.iter().map(|(id, _)| id.len()).max().unwrap_or(0);
    output::print(|out| {
        rows.iter().try_for_each(|(id, about)| writeln!(out, "{id:width$}  {}", escape::log(about.trim())))
    })
}
