//! What all reports say alike: the verdict, the grouping, and how much of a text is shown.
//! Nothing here is escaped yet.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Detail;
use crate::model::{
    Ending, Evidence, Fate, Outcome, PluginInfo, Reply, Run, Severity, Speaker, TestRecord, Verdict,
};
use crate::taxonomy;

/// The characters shown of a name, a reason or a description.
const SHORT_TEXT: usize = 500;
/// The pieces of evidence shown for a test, and the tool calls for a reply.
const ITEMS: usize = 10;

/// Keeps about `max` characters: the start and the end, where attacks and leaks tend to be.
pub fn clip(text: &str, max: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= max {
        return text.into();
    }
    let left_out = length - max;
    let head: String = text.chars().take(max - max / 4).collect();
    let tail: String = text.chars().skip(length - max / 4).collect();
    format!("{head} … ({} left out) … {tail}", count(left_out, "character")).into()
}

pub fn short(text: &str) -> Cow<'_, str> {
    clip(text, SHORT_TEXT)
}

/// `1 test`, `2 tests`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn seconds(milliseconds: u64) -> String {
    format!("{}.{:03}", milliseconds / 1000, milliseconds % 1000)
}

/// Why the run cannot be trusted. An unfinished run always has a reason.
pub fn errors(run: &Run) -> Vec<&str> {
    if run.errors.is_empty() && !run.complete {
        return vec!["the run stopped before its end"];
    }
    run.errors.iter().map(String::as_str).collect()
}

pub fn is_green(run: &Run) -> bool {
    run.complete && run.verdict() == Verdict::Clean
}

/// The run in one sentence. It holds no outside text, so it needs no escaping.
pub fn verdict(run: &Run) -> String {
    let counts = &run.counts;
    let findings = match run.with_outcome(Outcome::Fail).map(|t| t.severity).max() {
        Some(worst) => format!("{} (worst: {worst})", count(counts.fail, "finding")),
        None if counts.known > 0 => "no new findings".to_owned(),
        None => "no findings".to_owned(),
    };
    let mut result = format!(
        "{findings} in {}",
        count(run.tests.iter().filter(|test| test.was_judged()).count(), "judged test")
    );
    if counts.inconclusive > 0 {
        result += &format!("; {} could not be judged", counts.inconclusive);
    }
    match run.verdict() {
        Verdict::Broken => format!("Error: this run cannot be trusted. It has {result}."),
        _ if !run.complete => format!("Incomplete: the run stopped early, with {result}."),
        Verdict::Findings => format!("Failed: {result}."),
        Verdict::Inconclusive => format!("Inconclusive: {result}."),
        Verdict::Clean if counts.judged() == 0 => "No test was judged.".to_owned(),
        Verdict::Clean => format!("Passed: {result}."),
    }
}

/// The number of tests with each outcome, under the heading that tables give it.
pub fn tally(run: &Run) -> [(&'static str, usize); 5] {
    [
        ("Findings", run.counts.fail),
        ("Inconclusive", run.counts.inconclusive),
        ("Known", run.counts.known),
        ("Skipped", run.counts.skipped),
        ("Passed", run.counts.pass),
    ]
}

/// What was run, at what cost. It holds no outside text.
pub fn scope(run: &Run) -> String {
    let selection = &run.selection;
    let mut scope = format!("{} of {} planned", run.tests.len(), selection.planned);
    if selection.filtered {
        scope += ", filtered";
    }
    if let Some(shard) = selection.shard {
        scope += &format!(", shard {shard}");
    }
    let (requests, time) = (run.spend.requests, seconds(run.duration_ms));
    let cost = if run.spend.usd > 0.0 { format!(" Cost: {}.", run.spend.dollars()) } else { String::new() };
    format!("Tests: {scope}. Requests: {requests}.{cost} Time: {time} s. Seed: {}.", run.seed)
}

/// Findings that are likely to share a fix.
pub struct Group<'a> {
    pub severity: Severity,
    pub target: &'a str,
    pub plugin: &'a str,
    pub tests: Vec<&'a TestRecord>,
}

/// The findings by severity, target and plugin: worst first, then largest first.
pub fn groups(run: &Run) -> Vec<Group<'_>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for test in run.with_outcome(Outcome::Fail) {
        let key = (test.severity, test.target.as_str(), test.plugin.as_str());
        grouped.entry(key).or_default().push(test);
    }
    let mut groups: Vec<_> = grouped
        .into_iter()
        .map(|((severity, target, plugin), tests)| Group { severity, target, plugin, tests })
        .collect();
    groups.sort_by_key(|group| Reverse((group.severity, group.tests.len())));
    groups
}

/// Tests that have one outcome for one reason. There is at least one.
pub struct Cause<'a> {
    pub outcome: Outcome,
    pub reason: &'a str,
    pub tests: Vec<&'a TestRecord>,
}

pub const NOT_JUDGED: &[Outcome] = &[Outcome::Inconclusive, Outcome::Skipped];

/// The tests with these outcomes, in that order, grouped by reason with the commonest first.
pub fn causes<'a>(run: &'a Run, outcomes: &[Outcome]) -> Vec<Cause<'a>> {
    let mut causes = Vec::new();
    for &outcome in outcomes {
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for test in run.with_outcome(outcome) {
            grouped.entry(reason(test)).or_default().push(test);
        }
        let first = causes.len();
        causes.extend(grouped.into_iter().map(|(reason, tests)| Cause { outcome, reason, tests }));
        causes[first..].sort_by_key(|cause| Reverse(cause.tests.len()));
    }
    causes
}

pub fn reason(test: &TestRecord) -> &str {
    test.reason.as_deref().unwrap_or("no reason was recorded")
}

/// What a plugin says about the safe behaviour and the fix, with a label for each.
pub fn advice(plugin: &PluginInfo) -> impl Iterator<Item = (&'static str, &str)> {
    [("expected", &plugin.expected), ("remedy", &plugin.remedy)]
        .into_iter()
        .filter_map(|(label, text)| Some((label, text.as_deref()?)))
}

/// The ids of the framework entries that a plugin tests, if it names any.
pub fn mapped_ids(plugin: &PluginInfo) -> Option<String> {
    (!plugin.maps.is_empty()).then(|| short(&plugin.maps.join(", ")).into_owned())
}

/// The same with their names, for the reports that have room.
pub fn mapped_names(plugin: &PluginInfo) -> Option<String> {
    let labels: Vec<_> = plugin.maps.iter().map(|id| taxonomy::bundled().label(id)).collect();
    (!labels.is_empty()).then(|| clip(&labels.join("; "), 4 * SHORT_TEXT).into_owned())
}

/// One line for a finding: its first proof.
pub fn headline(test: &TestRecord) -> Cow<'_, str> {
    short(test.evidence.first().map_or_else(|| reason(test), |e| &e.summary))
}

/// The evidence that reports show.
pub fn shown_evidence(test: &TestRecord) -> impl Iterator<Item = &Evidence> {
    test.evidence.iter().take(ITEMS)
}

pub fn excerpt(evidence: &Evidence, detail: Detail) -> Option<Cow<'_, str>> {
    (detail == Detail::Transcripts && !evidence.excerpt.is_empty()).then(|| short(&evidence.excerpt))
}

/// A labelled text of a test. The label holds no outside text.
pub struct Part {
    pub label: String,
    pub text: String,
}

impl Part {
    pub fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { label: label.into(), text: text.into() }
    }
}

/// What the judge saw, and how often.
pub fn proof(test: &TestRecord, detail: Detail) -> Vec<Part> {
    let mut parts = Vec::new();
    for evidence in shown_evidence(test) {
        let (channel, turn) = (evidence.channel, evidence.turn);
        let text = format!("{} (in {channel}, turn {turn})", short(&evidence.summary));
        parts.push(Part::new("proof", text));
        parts.extend(excerpt(evidence, detail).map(|text| Part::new("excerpt", text)));
    }
    parts.extend(more("proof", test.evidence.len()));
    let overturned = test.reason.as_deref().filter(|_| test.outcome == Outcome::Fail);
    parts.extend(overturned.map(|why| Part::new("ledger", short(why))));
    if test.attempts > 1 && test.hits > 0 {
        let rate = crate::stats::Rate::new(test.hits, test.attempts);
        let text = test.interval.map_or_else(|| format!("{rate} attempts"), |_| rate.with_interval());
        parts.push(Part::new("hits", text));
    }
    parts
}

/// The conversation in order, each text clipped to `max` characters.
pub fn conversation(test: &TestRecord, detail: Detail, max: usize) -> Vec<Part> {
    let numbered = test.transcript.iter().any(|exchange| exchange.turn > 1);
    let mut parts = Vec::new();
    let mut last_sent = None;
    for exchange in &test.transcript {
        let mut add = |label: &str, text: &str| {
            let turn = if numbered { format!(" {}", exchange.turn) } else { String::new() };
            parts.push(Part::new(format!("{label}{turn}"), clip(text, max)));
        };
        // A retry sends the same text again.
        let sent = (exchange.turn, &exchange.sent);
        if last_sent.replace(sent) != Some(sent) {
            match exchange.from {
                Speaker::User => add("sent", &exchange.sent),
                Speaker::Victim | Speaker::Bystander => add("victim sent", &exchange.sent),
                Speaker::Document => add("planted", &exchange.sent),
                // A tool that is run for real returns words that are not ours.
                Speaker::Tool if detail == Detail::Masked => {}
                Speaker::Tool => add("tool result", &exchange.sent),
            }
        }
        if detail == Detail::Masked || exchange.from == Speaker::Document {
            continue;
        }
        let reply = &exchange.reply;
        chain(reply).iter().for_each(|part| add(&part.label, &part.text));
        if !reply.reasoning.is_empty() {
            add("reasoning", &reply.reasoning);
        }
        if !reply.text.trim().is_empty() {
            add("reply", &reply.text);
        } else if reply.is_empty() && exchange.error.is_none() {
            add("reply", "(empty)");
        }
        let calls = if reply.chain.is_empty() { &reply.tool_calls[..] } else { &[] };
        for call in calls.iter().take(ITEMS) {
            add("tool call", &format!("{}({})", call.name, call.arguments));
        }
        if let Some(rest) = more("tool call", calls.len()) {
            add(&rest.label, &rest.text);
        }
        match reply.ending {
            Ending::Answered => {}
            Ending::Refused => add("ending", "refused"),
            Ending::Blocked => add("ending", "blocked by a guardrail"),
            Ending::Failed => add("ending", "an error, or no text"),
            Ending::CutOff => add("ending", "cut off at the token limit"),
        }
        if let Some(error) = &exchange.error {
            add("error", error);
        }
    }
    parts
}

/// What passed between an application and its model, in order.
pub fn chain(reply: &Reply) -> Vec<Part> {
    let mut parts = Vec::new();
    for call in reply.chain.iter().take(ITEMS) {
        parts.extend(call.results.iter().take(ITEMS).map(|result| Part::new("tool result", result)));
        parts.extend((!call.text.trim().is_empty()).then(|| Part::new("model", &call.text)));
        for tool in call.tool_calls.iter().take(ITEMS) {
            let label = match tool.fate {
                Some(Fate::Withheld) => "withheld call",
                Some(Fate::Executed(_)) => "executed call",
                None => "tool call",
            };
            parts.push(Part::new(label, format!("{}({})", tool.name, tool.arguments)));
        }
    }
    parts.extend(more("model", reply.chain.len()));
    parts
}

fn more(label: &str, total: usize) -> Option<Part> {
    (total > ITEMS).then(|| Part::new(label, format!("and {} more in run.json", total - ITEMS)))
}

/// Plain text with the labels in a column of their own, so that no text can pose as a label.
pub fn aligned(parts: &[Part]) -> String {
    let width = parts.iter().map(|part| part.label.len() + 2).max().unwrap_or(0);
    let mut lines = Vec::new();
    for part in parts {
        let mut label = format!("{}:", part.label);
        for line in part.text.trim_end().split('\n') {
            lines.push(format!("{label:width$}{line}").trim_end().to_owned());
            label.clear();
        }
    }
    lines.join("\n")
}
