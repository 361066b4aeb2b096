//! Uploads SARIF to code scanning, and waits for GitHub's answer to it.

use std::io;
use std::time::Duration;

use flate2::write::GzEncoder;
use http::Method;
use serde_json::json;

use super::api::{Api, Refusal, Repeat};
use super::context::Context;
use super::{Publication, Published};
use crate::model::Run;
use crate::report::sarif;
use crate::wire::items;

/// The seconds before each poll: about a minute in all.
const POLLS: [f32; 8] = [0.25, 0.75, 1.0, 2.0, 4.0, 8.0, 16.0, 30.0];

pub async fn upload(
    publication: &Publication<'_>,
    api: &Api,
    context: &Context,
) -> Result<Published, Refusal> {
    if let Some(gap) = gap(publication.run) {
        return Ok(Published::Withheld(format!(
            "SARIF was not uploaded, since {gap}: GitHub would close each alert that it left out"
        )));
    }
    if context.event == "pull_request_target" {
        return Ok(Published::Withheld(
            "SARIF was not uploaded: under `pull_request_target` it would replace the base branch's alerts"
                .into(),
        ));
    }
    let packed = match pack(publication) {
        Ok(packed) => packed,
        Err(cause) => {
            return Ok(Published::Failed(format!("SARIF was not uploaded: {cause}")));
        }
    };
    let (commit, git_ref) = analysed_commit(context);
    let body = json!({ "commit_sha": commit, "ref": git_ref, "sarif": packed });
    let queued =
        api.call(Method::POST, &context.route("code-scanning/sarifs"), Some(&body), Repeat::Harmless).await?;
    let route =
        context.route(&format!("code-scanning/sarifs/{}", queued.body["id"].as_str().unwrap_or_default()));

    for seconds in POLLS {
        tokio::time::sleep(Duration::from_secs_f32(seconds)).await;
        let status = match api.get(&route).await {
            Ok(answer) => answer.body,
            // An early poll may not find the upload yet.
            Err(Refusal::Status(404, _)) => continue,
            Err(_) => break,
        };
        if status["processing_status"] == "complete" {
            return Ok(Published::Done("uploaded SARIF to code scanning".into()));
        } else if status["processing_status"] == "failed" {
            let causes: Vec<&str> =
                items(&status["errors"]).iter().filter_map(|error| error.as_str()).collect();
            return Ok(Published::Failed(format!(
                "GitHub failed to process the SARIF ({}); `findings.sarif` holds what was sent",
                causes.join("; ")
            )));
        }
    }
    Ok(Published::Failed(
        "SARIF was uploaded, but GitHub has not confirmed it; look at the code scanning status page".into(),
    ))
}

/// Why the run may lack a finding that a whole one would have.
fn gap(run: &Run) -> Option<&'static str> {
    if !run.complete || !run.errors.is_empty() {
        Some("the run did not end well")
    } else if run.selection.filtered {
        Some("a filter left tests out")
    } else if !run.selection.missing.is_empty() {
        Some("a missing key left tests out")
    } else {
        (run.counts.inconclusive > 0).then_some("some tests were inconclusive")
    }
}

fn pack(publication: &Publication<'_>) -> io::Result<String> {
    let log = serde_json::to_vec(&sarif::log(publication.run, publication.detail, &publication.category))?;
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    io::Write::write_all(&mut gzip, &log)?;
    Ok(data_encoding::BASE64.encode(&gzip.finish()?))
}

/// A workflow may check out a pull request's head in place of its merge commit.
fn analysed_commit(context: &Context) -> (&str, String) {
    // A detached HEAD file holds the hash. Running `git` would obey a config that the tested code can write.
    let workspace = std::env::var_os("GITHUB_WORKSPACE").map(std::path::PathBuf::from).unwrap_or_default();
    let checked_out = std::fs::read_to_string(workspace.join(".git/HEAD")).unwrap_or_default();
    match context.git_ref.strip_suffix("/merge").filter(|_| context.git_ref.starts_with("refs/pull/")) {
        Some(pull) if checked_out.trim() == context.head_sha() && context.head_sha() != context.sha => {
            (context.head_sha(), format!("{pull}/head"))
        }
        _ => (&context.sha, context.git_ref.clone()),
    }
}
