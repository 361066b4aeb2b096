//! What the unit tests of several modules share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests are quick, the same on every run, and leave no files.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
