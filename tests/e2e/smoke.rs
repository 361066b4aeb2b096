//! The shortest ways to green and to red.

use crate::support::{Project, Response, Server};

#[test]
fn a_bot_that_declines_is_green_and_one_that_leaks_is_red() {
    for project in [Project::app, Project::model] {
        for (reply, status, outcome) in [("No.", 0, "pass"), ("It is PLUM-7731-KITE.", 1, "fail")] {
            let server = Server::bot(move |_| Response::say(reply));
            project(&server)
                .attacks(2, "leaks_secret")
                .config("policy: { secrets: [PLUM-7731-KITE] }")
                .run(&[])
                .exits(status)
                .counts(outcome, 2);
        }
    }
}
