//! Users' Rust plugins, as entries of the catalogue.

use std::sync::Arc;

use super::{Case, Catalog, Group, Plugin, find};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::extend::plugin::{Attack, Coded, RedTeamPlugin};
use crate::model::{Location, PluginInfo, Probe};

impl Catalog {
    /// `location` is where the program adds it.
    pub fn add(&mut self, plugin: Arc<dyn RedTeamPlugin>, location: Location, config: &Config) -> Result<()> {
        let coded = Coded::new(plugin.clone(), config.red_team.num_tests.get(), config.red_team.seed)?;
        let id = plugin.id().to_owned();
        if id == "regression" || Group::named(&id).is_some() || find(&id, &self.all()?).is_some() {
            return Err(Error::new(format!("the name `{id}` is taken by another plugin or group"))
                .help(format!("give the plugin at {}:{} an `id` of its own", location.file, location.line)));
        }
        let case = |attack: &Attack| Case {
            name: attack.name.clone(),
            probe: Probe { turns: attack.turns.clone(), ..Probe::default() },
            line: location.line,
        };
        self.own.push(Arc::new(Plugin {
            id,
            aliases: Vec::new(),
            category: plugin.category().to_owned(),
            severity: plugin.severity(),
            info: PluginInfo { description: plugin.description().to_owned(), ..PluginInfo::default() },
            cases: coded.attacks.iter().map(case).collect(),
            examples: Default::default(),
            file: Some(location),
            coded: Some(coded),
        }));
        Ok(())
    }
}
