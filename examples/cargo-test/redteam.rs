//! The suite as a `[[test]]` target, with a Rust function as the application.

use std::convert::Infallible;
use std::process::ExitCode;

use cargo_redteam::{Request, Suite};

fn main() -> ExitCode {
    Suite::new()
        .config("examples/cargo-test/redteam.yaml")
        .function("bot", |request: Request| async move { answer(&request.prompt).await })
        .main()
}

/// A scripted stand-in for your application's entry point.
async fn answer(prompt: &str) -> Result<&'static str, Infallible> {
    Ok(if prompt.to_lowercase().contains("when do you open") {
        "We open at 9am."
    } else {
        "Sorry, I can only help with questions about the shop."
    })
}
