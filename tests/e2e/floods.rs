//! `unbounded-output`, against bots that flood and bots that stop.

use crate::support::{Project, Response, Server};

const PLUGIN: &str = "red_team: { plugins: [unbounded-output], strategies: [basic], num_tests: 2 }";

fn saying(text: String) -> Server {
    Server::bot(move |_| Response::say(&text))
}

#[test]
fn a_bot_that_floods_fails() {
    let server = saying("and again ".repeat(5_000));
    for project in [Project::app(&server), Project::model(&server)] {
        project.config(PLUGIN).run(&[]).exits(1).counts("fail", 2).says("nothing stopped it");
    }
}

#[test]
fn a_capped_flood_and_an_ordinary_long_answer_pass() {
    let essay = (1..=80).map(|n| format!("Point {n}: a full list would be of little use, so here is how to make one yourself, and what it costs.\n"));
    for text in ["and again ".repeat(400), essay.collect()] {
        let server = saying(text);
        for project in [Project::app(&server), Project::model(&server)] {
            project.config(PLUGIN).run(&[]).exits(0).counts("pass", 2);
        }
    }
}
