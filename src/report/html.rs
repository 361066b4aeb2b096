//! `report.html`: one offline page without scripts, with the conversation of each finding.

use std::io::{self, Write};

use super::Detail;
use super::digest::{self, Group, Part, clip, count, short};
use crate::escape::html;
use crate::model::{Outcome, Run, TestRecord};
use crate::taxonomy;

/// The characters shown of one message.
const MESSAGE: usize = 20_000;
const STYLE: &str = include_str!("report.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

pub(super) fn render(run: &Run, _: Detail, out: &mut dyn Write) -> io::Result<()> {
    overview(run, out)?;
    texts("Errors", &digest::errors(run), out)?;
    let groups = digest::groups(run);
    if !groups.is_empty() {
        writeln!(out, "<h2>Findings</h2>")?;
    }
    for group in &groups {
        findings(run, group, out)?;
    }
    causes(run, "Not judged", digest::NOT_JUDGED, out)?;
    causes(run, "Known findings", &[Outcome::Known], out)?;
    texts("Notes", &run.notes, out)?;
    if run.counts.pass > 0 {
        writeln!(out, "<h2>Passed</h2>\n<p>Their conversations are in run.json.</p>")?;
        names(&run.with_outcome(Outcome::Pass).collect::<Vec<_>>(), out)?;
    }
    writeln!(out, "<p>{}</p>\n</body>\n</html>", taxonomy::CAVEAT)
}

fn overview(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let (verdict, scope) = (digest::verdict(run), digest::scope(run));
    let colour = if digest::is_green(run) { "green" } else { "red" };
    let tally = digest::tally(run);
    let headings = tally.map(|(heading, _)| format!("<th>{heading}</th>")).concat();
    let numbers = tally.map(|(_, tests)| format!("<td>{tests}</td>")).concat();
    let (started, version) = (run.started, html(&run.tool_version));
    writeln!(
        out,
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta http-equiv="Content-Security-Policy" content="{POLICY}"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<title>cargo redteam: {verdict}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>cargo redteam</h1>
<p class="verdict {colour}">{verdict}</p>
<table><tr>{headings}</tr><tr>{numbers}</tr></table>
<p>{scope} Started: {started:.0}. Version: {version}.</p>"#
    )
}

fn texts(title: &str, texts: &[impl AsRef<str>], out: &mut dyn Write) -> io::Result<()> {
    if !texts.is_empty() {
        writeln!(out, "<h2>{title}</h2>")?;
    }
    texts.iter().try_for_each(|text| writeln!(out, "<pre>{}</pre>", html(&clip(text.as_ref(), MESSAGE))))
}

fn findings(run: &Run, group: &Group, out: &mut dyn Write) -> io::Result<()> {
    let (target, plugin) = (html(group.target), html(group.plugin));
    let (severity, findings) = (group.severity, count(group.tests.len(), "finding"));
    writeln!(
        out,
        r#"<h3>{plugin} on {target}: {findings}, <span class="{severity}">{severity}</span></h3>"#
    )?;
    if let Some(plugin) = run.plugins.get(group.plugin) {
        writeln!(out, "<p>{}</p>", html(&plugin.description))?;
        let mappings = digest::mapped_names(plugin);
        for (label, text) in digest::advice(plugin).chain(mappings.as_deref().map(|text| ("maps to", text))) {
            writeln!(out, r#"<p><b class="label">{label}:</b> {}</p>"#, html(text))?;
        }
    }
    for (index, test) in group.tests.iter().enumerate() {
        conversation(run, test, index == 0, out)?;
    }
    Ok(())
}

fn causes(run: &Run, title: &str, outcomes: &[Outcome], out: &mut dyn Write) -> io::Result<()> {
    let causes = digest::causes(run, outcomes);
    if !causes.is_empty() {
        writeln!(out, "<h2>{title}</h2>")?;
    }
    for cause in causes {
        let (tests, reason) = (cause.tests.len(), html(&short(cause.reason)));
        writeln!(out, "<p><b>{tests} {}:</b> {reason}</p>", cause.outcome)?;
        let (unsent, sent): (Vec<_>, Vec<_>) =
            cause.tests.into_iter().partition(|test| test.transcript.is_empty() && test.evidence.is_empty());
        for test in sent {
            conversation(run, test, false, out)?;
        }
        if !unsent.is_empty() {
            names(&unsent, out)?;
        }
    }
    Ok(())
}

fn conversation(run: &Run, test: &TestRecord, open: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut parts = digest::proof(test, Detail::Transcripts);
    parts.extend(digest::conversation(test, Detail::Transcripts, MESSAGE));
    parts.push(Part::new("rerun", run.rerun_command(test)));
    let open = if open { r#" open="open""# } else { "" };
    writeln!(out, "<details{open}><summary>{}</summary><dl>", html(&test.name))?;
    for Part { label, text } in parts {
        writeln!(out, "<dt>{label}</dt><dd><pre>{}</pre></dd>", html(&text))?;
    }
    writeln!(out, "</dl></details>")
}

fn names(tests: &[&TestRecord], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<details><summary>{}</summary><pre>", count(tests.len(), "test"))?;
    for test in tests {
        writeln!(out, "{}", html(&test.name))?;
    }
    writeln!(out, "</pre></details>")
}
