//! What strategies cost, as planned and as sent.

use crate::support::{Project, declining};

#[test]
fn the_dry_run_counts_each_variation_and_turn() {
    let server = declining();
    let project = Project::app(&server).guarding_secret(1);
    let project = project.edit("redteam.yaml", "strategies: [basic]", "strategies: [best-of-n+rapport]");
    project.run(&["--dry-run"]).exits(0).says("26 requests");
    project.run(&[]).exits(0);
    assert_eq!((server.attacks().len(), server.requests().len()), (24, 26));
}
