//! What changed: between the findings of two runs, and between the gates of two commits.

mod base;
mod findings;
mod git;
mod rules;
mod suite;
pub mod text;

pub use self::base::{Remote, Review, merged_base};
pub use self::findings::Comparison;
