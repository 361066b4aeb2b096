//! A check run, which carries the annotations that the log has no room for.

use http::Method;
use serde_json::{Value, json};

use super::api::{Api, Refusal, Repeat};
use super::context::Context;
use super::{Publication, Published};
use crate::model::Verdict;
use crate::report;
use crate::report::annotations::{self, Annotation, Level};

const SUMMARY_BYTES: usize = 65_000;
const PER_REQUEST: usize = 50;
/// Twenty requests stay well within GitHub's limit on those that create content.
const MAX_ANNOTATIONS: usize = 1000;

pub async fn create(
    publication: &Publication<'_>,
    api: &Api,
    context: &Context,
) -> Result<Published, Refusal> {
    let run = publication.run;
    let summary = publication.summary(SUMMARY_BYTES);
    let (_, past_the_log) = annotations::of(run, publication.detail);
    let annotations: Vec<Value> = past_the_log.iter().filter_map(annotation).take(MAX_ANNOTATIONS).collect();
    let output =
        |batch: &[Value]| json!({ "title": report::verdict(run), "summary": summary, "annotations": batch });
    let mut batches = annotations.chunks(PER_REQUEST);

    // It is complete from the start, so that a failure further on cannot leave a required check pending.
    let check = json!({
        "name": format!("{} {}", publication.category, run.selection.filter).trim_end(),
        "head_sha": context.head_sha(),
        "status": "completed",
        "conclusion": if publication.verdict == Verdict::Clean { "success" } else { "failure" },
        "output": output(batches.next().unwrap_or_default()),
    });
    let created =
        api.call(Method::POST, &context.route("check-runs"), Some(&check), Repeat::Duplicates).await?;
    let route = context.route(&format!("check-runs/{}", created.body["id"].as_u64().unwrap_or_default()));
    for batch in batches {
        api.call(Method::PATCH, &route, Some(&json!({ "output": output(batch) })), Repeat::Duplicates)
            .await?;
    }
    Ok(Published::Done(format!("created the check run, with {} more annotations", annotations.len())))
}

fn annotation(annotation: &Annotation) -> Option<Value> {
    let location = annotation.location.as_ref()?;
    Some(json!({
        "path": location.file,
        "start_line": location.line,
        "end_line": location.line,
        "annotation_level": match annotation.level {
            Level::Error => "failure",
            Level::Warning => "warning",
            Level::Notice => "notice",
        },
        "title": annotation.title,
        "message": annotation.message,
    }))
}
