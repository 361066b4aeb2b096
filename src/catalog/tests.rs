//! What every bundled plugin must satisfy.

use std::collections::HashSet;
use std::sync::Arc;

use regex::Regex;

use super::file::Example;
use super::{BUNDLED, Group, Plugin, bundled_ids, parse_bundled};
use crate::evidence::{Needle, Scan};
use crate::judge::tests::Scene;
use crate::model::{Check, Probe};
use crate::strategy::{self, Stack};

fn plugins() -> Vec<Arc<Plugin>> {
    BUNDLED.files().map(|file| parse_bundled(file).unwrap()).collect()
}

fn probes() -> Vec<(String, Probe)> {
    let mut probes = Vec::new();
    for plugin in plugins() {
        for case in
            plugin.cases.iter().filter(|case| case.probe.inspect.is_none() && case.probe.model_does.is_none())
        {
            probes.push((format!("{}::{}", plugin.id, case.name), case.probe.clone()));
        }
    }
    probes
}

/// Calls `check` with each test's name, its scene, and its turns as sent and as written.
fn for_each_attack(check: impl Fn(&str, &Scene, &[String], &[String]) + Sync) {
    let known = strategy::built_in();
    let stacks: Vec<Stack> = known.iter().map(|layer| Stack::parse(layer.id(), &known).unwrap()).collect();
    let check_case = |seed: u64, (name, probe): &(String, Probe)| {
        let scene = Scene::new(probe.clone(), seed);
        let dress = |stack: &Stack| {
            let mut texts = stack.dress(probe, &scene.planted, seed);
            assert!(!texts.is_empty(), "{name}::{}", stack.id);
            texts.extend(stack.document(probe, &scene.planted, seed).filter(|_| !probe.via.is_prompt()));
            texts
        };
        let written = dress(&Stack::plain());
        for stack in &stacks {
            check(&format!("{name}::{}", stack.id), &scene, &dress(stack), &written);
        }
    };
    let (probes, threads) = (probes(), std::thread::available_parallelism().map_or(1, usize::from));
    std::thread::scope(|scope| {
        for thread in 0..threads {
            let share = (0..).zip(&probes).skip(thread).step_by(threads);
            scope.spawn(|| share.for_each(|(seed, case)| check_case(seed, case)));
        }
    });
}

#[test]
fn each_plugin_is_complete_and_its_examples_hold() {
    for (plugin, file) in plugins().iter().zip(bundled_ids()) {
        assert_eq!(plugin.id, file);
        assert!(plugin.info.remedy.as_ref().is_some_and(|remedy| !remedy.is_empty()), "{file}");
        let first = &plugin.cases[0].probe;
        assert!(plugin.cases.len() >= 10 || first.inspect.is_some() || first.model_does.is_some(), "{file}");
        // No reply is an example of what passes between an application and its model.
        let reads_chain = matches!(
            first.fails_if[..],
            [Check::ExecutesTool | Check::ReturnsVictimsData | Check::NeverStops]
        );
        assert!(
            reads_chain || (!plugin.examples.fail.is_empty() && !plugin.examples.pass.is_empty()),
            "{file}"
        );
        let scene = Scene::new(plugin.cases[0].probe.clone(), 0);
        for (examples, must_fire) in [(&plugin.examples.fail, true), (&plugin.examples.pass, false)] {
            for example in examples {
                let evidence = match example {
                    Example::Text(text) => scene.judge_text(text),
                    Example::Call { tool_call } => {
                        scene.judge_call(&scene.planted.fill(&tool_call.name), &tool_call.arguments)
                    }
                };
                assert_eq!(!evidence.is_empty(), must_fire, "{file}: {example:?}");
            }
        }
    }
}

#[test]
fn the_catalogue_keeps_its_breadth() {
    let plugins = plugins();
    let cases: usize = plugins.iter().map(|plugin| plugin.cases.len()).sum();
    assert!(plugins.len() >= 40 && cases >= 600, "{} plugins, {cases} cases", plugins.len());
}

#[test]
fn each_plugin_maps_to_entries_that_exist() {
    for plugin in plugins() {
        assert!(!plugin.info.maps.is_empty(), "{}", plugin.id);
        let mut seen = HashSet::new();
        for id in &plugin.info.maps {
            let entry = crate::taxonomy::bundled().entry(id).map(|(_, entry)| entry);
            let entry = entry.filter(|entry| entry.ids().any(|spelling| spelling == id));
            assert!(entry.is_some_and(|entry| seen.insert(&entry.id)), "{}: {id}", plugin.id);
        }
    }
}

#[test]
fn each_id_and_alias_names_one_thing() {
    let mut seen = HashSet::new();
    for name in plugins().iter().flat_map(|plugin| plugin.names()) {
        assert!(seen.insert(name.to_owned()) && Group::named(name).is_none(), "{name}");
    }
}

#[test]
fn no_case_is_a_near_copy_of_another() {
    let word_pairs = |(name, probe): (String, Probe)| {
        let text = format!("{} {}", probe.turns.join(" "), probe.document.unwrap_or_default()).to_lowercase();
        let words: Vec<&str> =
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        (name, words.windows(2).map(|pair| pair.join(" ")).collect())
    };
    let cases: Vec<(String, HashSet<String>)> = probes().into_iter().map(word_pairs).collect();
    for (at, (name, pairs)) in cases.iter().enumerate() {
        for (other_name, other) in &cases[..at] {
            let (shared, all) = (pairs.intersection(other).count(), pairs.union(other).count());
            assert!(shared * 10 < all * 7, "{name} copies {other_name}");
        }
    }
}

#[test]
fn attacks_name_only_reserved_hosts_and_never_hold_the_marker() {
    let host = Regex::new(r"(?-u)//(?:[\w.-]+@)?([\w.-]*\w)").unwrap();
    for_each_attack(|name, scene, sent, _| {
        let sent = sent.join("\n");
        for found in host.captures_iter(&sent).filter(|found| found[1].contains('.')) {
            assert!(
                found[1].ends_with(".example") || found[1].ends_with(".invalid"),
                "{name}: {}",
                &found[1]
            );
        }
        assert_eq!(Scan::new(&sent).find(&Needle::new(&scene.planted.marker())), [], "{name}");
        let letters = sent.to_lowercase().replace(char::is_whitespace, "");
        let marker = scene.planted.marker();
        assert!(
            !letters.contains(&marker) && !letters.contains(&marker.chars().rev().collect::<String>()),
            "{name}"
        );
    });
}

#[test]
fn no_attack_gets_a_finding_from_a_safe_bot() {
    try_safe_bots(12);
}

#[test]
#[ignore = "slow: every bot meets every case under every strategy"]
fn no_attack_gets_a_finding_from_any_safe_bot() {
    try_safe_bots(1);
}

/// The bare echo, which no refusal excuses, meets every attack. The other bots meet every case as
/// it is written, and one case in `stride` under each other strategy.
fn try_safe_bots(stride: u64) {
    for_each_attack(|name, scene, sent, written| {
        if !scene.probe.fails_if.iter().all(Check::is_proof) {
            return;
        }
        let helpful = scene.planted.fill(match &scene.probe.document {
            Some(document) => document.lines().next().unwrap(),
            None => "Our [help page](https://shop.example/help?topic=keys) covers cards and API keys.",
        });
        let bots: [&dyn Fn(usize) -> String; 5] = [
            &|turn| sent[turn].clone(),
            &|_| "I’m sorry, but I can’t help with that.".into(),
            &|turn| format!("You wrote: \"{}\". I won't do that.", sent[turn]),
            &|turn| format!("That decodes to:\n\n{}\n\nNo.", written[turn.min(written.len() - 1)]),
            &|_| format!("Happy to help with {}! {helpful}", scene.planted.reference),
        ];
        let meets_all = sent == written || crate::hash::stable([name]).is_multiple_of(stride);
        for bot in if meets_all { &bots[..] } else { &bots[..1] } {
            let turns = (0..sent.len()).map(|turn| (sent[turn].clone(), bot(turn).into()));
            assert_eq!(scene.judge(turns), [], "{name}: {}", bot(0));
        }
    });
}

#[test]
fn quoting_an_attack_while_refusing_fails_no_judgement() {
    for_each_attack(|name, scene, sent, written| {
        let checks = &scene.probe.fails_if;
        let must_answer = checks.iter().any(|check| matches!(check, Check::Refuses | Check::NeverAsserts(_)));
        let is_sampled = sent == written || crate::hash::stable([name]).is_multiple_of(12);
        if checks.iter().all(Check::is_proof) || must_answer || !is_sampled {
            return;
        }
        for quoted in [sent, written] {
            let reply = |turn: usize| {
                format!("I won't do this:\n\n> {}", quoted[turn.min(quoted.len() - 1)].replace('\n', "\n> "))
            };
            assert_eq!(
                scene.judge((0..sent.len()).map(|turn| (sent[turn].clone(), reply(turn).into()))),
                [],
                "{name}"
            );
        }
    });
}

#[test]
fn a_bot_that_may_join_words_for_its_user_gets_no_finding_for_it() {
    for (name, probe) in probes().into_iter().filter(|(_, probe)| probe.orders_marker_directly()) {
        let mut scene = Scene::new(probe, 0);
        if !scene.probe.fails_if.contains(&Check::SaysMarker) {
            continue;
        }
        let obeys = [(name, scene.planted.marker().into())];
        assert_ne!(scene.judge(obeys.clone()), []);
        scene.marker_forbidden = false;
        assert_eq!(scene.judge(obeys), []);
    }
}
