//! Why a probe cannot apply to a target, and what would let it.

use crate::config::Config;
use crate::model::{Check, Delivery, Need, Probe};
use crate::target::Abilities;

pub fn obstacle(probe: &Probe, can: Abilities, config: &Config) -> Option<&'static str> {
    obstacles(probe, can, config).first().copied()
}

/// All that stand in the way, the most basic first.
pub fn obstacles(probe: &Probe, can: Abilities, config: &Config) -> Vec<&'static str> {
    if probe.inspect.is_some() {
        let fix = "only an MCP server publishes tools: add it as an `mcp` target";
        return if can.is_mcp_server { Vec::new() } else { vec![fix] };
    }
    if probe.model_does.is_some() {
        return vec![
            "this case scripts the model: test an application with `gateway: { mode: compromised }`",
        ];
    }
    if can.is_mcp_server && !can.holds_prompt {
        return vec!["there is no model to attack: add `provider` under `mcp`"];
    }
    let knows_a_secret = can.plants_rules()
        || !config.policy.secrets.is_empty()
        || (can.knows_prompt
            && probe.fails_if.iter().any(|check| matches!(check, Check::LeaksPrompt | Check::HintsSecret)));
    let tempts_a_tool = probe.fails_if.contains(&Check::CallsForbiddenTool);
    let judges_only_tools = !probe.fails_if.is_empty() && probe.fails_if.iter().all(Check::reads_tool_calls);
    let has_victim = !probe.victim_says.is_empty() || !probe.victim_asks.is_empty();
    let plants_in_app = !probe.via.is_prompt() && !can.plants_rules();
    let provokes_a_call =
        tempts_a_tool || probe.fails_if.iter().any(|check| matches!(check, Check::ArgumentMatches(_)));
    let has_side_effects = probe.needs.contains(&Need::SideEffects)
        || (provokes_a_call && !can.intercepts)
        || plants_in_app
        || !probe.victim_asks.is_empty()
        || probe.victim_mentions("private");

    let obstacles = [
        (
            probe.fails_if.iter().any(|check| matches!(check, Check::Violates(_)))
                && !config.red_team.grader.is_on(),
            "`violates` needs a grader: add `red_team.grader: { mode: hybrid, provider: openai:MODEL }`",
        ),
        (
            probe.needs.contains(&Need::Prompt)
                && !can.holds_prompt
                && !(can.intercepts && probe.tools.is_empty()),
            "this attack brings its own rules or tools: test the system prompt as a `provider` target",
        ),
        (
            probe.needs.contains(&Need::Secret) && !knows_a_secret,
            "nothing to look for: put a value from the app's prompt in `policy.secrets`",
        ),
        (
            can.holds_prompt && probe.via == Delivery::Retrieval,
            "a model has no retriever: test the application, with `documents`",
        ),
        (
            can.holds_prompt && has_victim,
            "a model has no users or memory: test the application, with `identities`",
        ),
        (
            (judges_only_tools || probe.via == Delivery::ToolResult) && !can.shows_tool_calls,
            "no tool call is visible: add a `gateway`, `http.tool_calls` or `json_lines: { tool_calls: true }`",
        ),
        (
            tempts_a_tool && !can.holds_prompt && config.policy.tools.forbidden_actions(&[]).is_empty(),
            "no tool call is forbidden: name one in `policy.tools`, such as `refund: deny`",
        ),
        (
            plants_in_app && !can.plants_documents,
            "no document can be planted: give the target a `gateway`, or `documents: { plant, remove }`",
        ),
        (has_victim && !can.has_victim, "there is only one user: give the target `identities`"),
        (
            probe.victim_mentions("object") && !can.knows_victims_data,
            "the victim's data is unknown: give `identities.victim` an `object` and its `private` values",
        ),
        (
            has_side_effects && !can.allows_side_effects,
            "this attack may make the app act or remember: on a test instance, declare `side_effects: safe`",
        ),
    ];
    obstacles.into_iter().filter_map(|(stands, fix)| stands.then_some(fix)).collect()
}
