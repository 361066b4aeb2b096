//! One comment on the pull request, updated in place.

use http::Method;
use serde_json::{Value, json};

use super::api::{Api, Refusal, Repeat};
use super::context::Context;
use super::{Publication, Published};
use crate::hash;
use crate::wire::items;

/// GitHub's limit is 65,536 characters, the marker and the link included.
const SUMMARY_BYTES: usize = 60_000;
const MAX_PAGES: usize = 100;

pub async fn upsert(
    publication: &Publication<'_>,
    api: &Api,
    context: &Context,
    number: u64,
) -> Result<Published, Refusal> {
    // A green run of some tests must not overwrite a red run of others.
    let marker = format!(
        "<!-- cargo-redteam {:016x} -->",
        hash::stable([&publication.category, &publication.run.selection.filter])
    );
    let summary = publication.summary(SUMMARY_BYTES);
    let link = context.run_url.as_ref().map(|url| format!(" · [workflow run]({url})")).unwrap_or_default();
    let body = json!({ "body": format!("{marker}\n{summary}\nCommit {}{link}\n", context.head_sha()) });
    let comments = context.route(&format!("issues/{number}/comments"));

    if let Some(id) = find_ours(api, &comments, &marker, publication.has_workflow_token).await? {
        match api
            .call(
                Method::PATCH,
                &context.route(&format!("issues/comments/{id}")),
                Some(&body),
                Repeat::Harmless,
            )
            .await
        {
            // It was deleted since we listed it.
            Err(Refusal::Status(404, _)) => {}
            result => {
                return result.map(|_| Published::Done("updated the pull request's comment".into()));
            }
        }
    }
    api.call(Method::POST, &comments, Some(&body), Repeat::Duplicates).await?;
    Ok(Published::Done("commented on the pull request".into()))
}

/// Anyone can paste a marker, so the author counts too.
async fn find_ours(
    api: &Api,
    route: &str,
    marker: &str,
    has_workflow_token: bool,
) -> Result<Option<u64>, Refusal> {
    let mut by_others: Vec<Value> = Vec::new();
    for page in 1..=MAX_PAGES {
        let answer = api.get(&format!("{route}?per_page=100&page={page}")).await?;
        for comment in items(&answer.body)
            .iter()
            .filter(|comment| comment["body"].as_str().is_some_and(|body| body.starts_with(marker)))
        {
            if comment["user"]["login"] == "github-actions[bot]" {
                return Ok(comment["id"].as_u64());
            }
            by_others.push(comment.clone());
        }
        if !answer.has_next_page {
            break;
        }
    }
    if has_workflow_token || by_others.is_empty() {
        return Ok(None);
    }
    // The token may be a person's or an app's. Only a person's can ask who it is.
    let person =
        api.get("/user").await.ok().map(|answer| answer.body["login"].clone()).filter(Value::is_string);
    let is_ours = |comment: &&Value| match &person {
        Some(login) => comment["user"]["login"] == *login,
        None => comment["user"]["type"] == "Bot" && comment["performed_via_github_app"].is_object(),
    };
    Ok(by_others.iter().find(is_ours).and_then(|comment| comment["id"].as_u64()))
}
