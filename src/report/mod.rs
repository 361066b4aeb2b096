//! Pure renderers of the run record.

mod digest;
mod html;
mod json;
mod junit;
pub mod markdown;
pub mod sarif;
pub mod terminal;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use crate::model::Run;

/// The tool's name in reports, and the category of the SARIF file that a run writes.
const TOOL: &str = "cargo-redteam";

/// How much of a conversation an output may show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// What we sent and the masked proof, but none of the target's words.
    Masked,
    /// Also replies, excerpts and the errors of single requests.
    Transcripts,
}

/// A file that every run writes.
pub struct Report {
    pub file: &'static str,
    /// Its name under `--format`, if it can go to stdout.
    pub format: Option<&'static str>,
    /// Makes many small writes, so give it a buffered writer.
    pub render: fn(&Run, Detail, &mut dyn Write) -> io::Result<()>,
}

/// `run.json` and `report.html` always hold transcripts; the others obey [`Detail`].
#[rustfmt::skip]
pub const REPORTS: &[Report] = &[
    Report { file: "run.json", format: Some("json"), render: json::render },
    Report { file: "junit.xml", format: Some("junit"), render: junit::render },
    Report { file: "findings.sarif", format: Some("sarif"), render: sarif::render },
    Report { file: "summary.md", format: None, render: markdown::render },
    Report { file: "report.html", format: None, render: html::render },
];
