//! Security tests for your own LLM application or agent, run like `cargo test`.

pub mod escape;
pub mod evidence;
pub mod model;
pub mod redact;
pub mod report;
