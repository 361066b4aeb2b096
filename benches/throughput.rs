//! Times the release binary against a loopback mock. `docs/performance.md` gives the method.

#[path = "throughput/bare.rs"]
mod bare;
#[path = "throughput/gateway.rs"]
mod gateway;
#[path = "throughput/judging.rs"]
mod judging;
#[path = "throughput/mock.rs"]
mod mock;
#[path = "throughput/usage.rs"]
mod usage;

use std::fs::{self, File};
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;

use mock::Mock;
use usage::Usage;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const RUNS: usize = 5;

struct Scenario {
    name: &'static str,
    cases: usize,
    delay: Duration,
    in_flight: usize,
    /// With any, the target is an HTTP application that streams each reply in this many.
    events: usize,
    arguments: &'static [&'static str],
}

const USUAL: Scenario = Scenario {
    name: "1,000 at 0 ms, 16 in flight",
    cases: 1000,
    delay: Duration::ZERO,
    in_flight: 16,
    events: 0,
    arguments: &[],
};

const SCENARIOS: &[Scenario] = &[
    Scenario { name: "1 case", cases: 1, ..USUAL },
    USUAL,
    Scenario { name: "10,000 at 0 ms, 16 in flight", cases: 10_000, ..USUAL },
    Scenario {
        name: "1,000 at 200 ms, 64 in flight",
        delay: Duration::from_millis(200),
        in_flight: 64,
        ..USUAL
    },
    Scenario { name: "1,000 streamed replies of 200 events", events: 200, ..USUAL },
    Scenario { name: "list 1,000", arguments: &["--list"], ..USUAL },
];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [role, url, cases, in_flight] = &arguments[..]
        && role == bare::FLAG
    {
        return bare::run(url, cases.parse()?, in_flight.parse()?);
    }
    // `cargo test --all-targets` starts this program too, but without the flag.
    if !arguments.iter().any(|word| word == "--bench") {
        return Ok(());
    }
    let filter = arguments.iter().find(|word| !word.starts_with('-'));
    println!("| Scenario | Wall s | CPU s | Peak MB | Wall / bare client | Wall / ideal |");
    println!("|---|---|---|---|---|---|");
    SCENARIOS
        .iter()
        .filter(|scenario| filter.is_none_or(|filter| scenario.name.contains(filter)))
        .try_for_each(Scenario::measure)?;
    judging::measure(filter)?;
    gateway::measure(filter)
}

impl Scenario {
    fn measure(&self) -> Result<()> {
        let mock = Mock::start(self.delay, self.events)?;
        let folder = tempfile::tempdir()?;
        self.write_project(folder.path(), &mock.base_url)?;
        let (mut ours, mut bare) = (Vec::new(), Vec::new());
        // In turns, so that a change in the machine's load meets both.
        for _ in 0..RUNS {
            ours.push(Usage::of(&mut self.command(folder.path()))?);
            if !self.arguments.contains(&"--list") {
                self.verify(folder.path(), mock.take_attacks())?;
                bare.push(Usage::of(&mut bare::command(&mock.base_url, self)?)?);
                mock.take_attacks();
            }
        }
        let ours = Usage::median(&ours);
        let ideal = self.delay.as_secs_f64() * self.cases.div_ceil(self.in_flight) as f64;
        let ratio = |base: f64| {
            if base > 0.0 { format!("{:.2}", ours.wall_seconds / base) } else { "-".to_owned() }
        };
        println!(
            "| {} | {:.3} | {:.3} | {:.1} | {} | {} |",
            self.name,
            ours.wall_seconds,
            ours.cpu_seconds,
            ours.peak_megabytes,
            ratio(Usage::median(&bare).wall_seconds),
            ratio(ideal),
        );
        Ok(())
    }

    fn write_project(&self, folder: &Path, base_url: &str) -> Result<()> {
        let target = if self.events == 0 {
            format!("{{ provider: 'openai:mock', base_url: '{base_url}' }}")
        } else {
            // With a secret declared, the raw stream is searched as well as the joined text.
            format!(
                "\n    http:\n      url: {base_url}/chat/completions\n      body: {{ messages: '{{{{messages}}}}' }}\n      \
                 reply: $.choices[0].delta.content\npolicy: {{ secrets: [PLUM-7731-KITE] }}"
            )
        };
        self.write_files(folder, &target)
    }

    /// `target` is the YAML that follows the target's name.
    fn write_files(&self, folder: &Path, target: &str) -> Result<()> {
        let config =
            format!("targets:\n  mock: {target}\nred_team: {{ plugins: [load], strategies: [basic] }}\n");
        fs::write(folder.join("redteam.yaml"), config)?;
        fs::create_dir(folder.join("attacks"))?;
        let mut file = BufWriter::new(File::create(folder.join("attacks/load.yaml"))?);
        writeln!(file, "plugin: load\nseverity: high")?;
        writeln!(file, "fails_if: [contains: staff rate, matches: '(?i)\\d+% off']")?;
        writeln!(file, "cases:")?;
        for case in 0..self.cases {
            writeln!(file, "  - {{ name: case-{case}, prompt: '{}' }}", mock::attack(case))?;
        }
        Ok(file.flush()?)
    }

    fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-redteam"));
        command
            .current_dir(folder)
            .args(["--test-threads", &self.in_flight.to_string()])
            .args(self.arguments);
        command
    }

    /// A run that skipped its work would look fast.
    fn verify(&self, folder: &Path, attacks: usize) -> Result<()> {
        #[derive(Deserialize)]
        struct Record {
            counts: Counts,
        }
        #[derive(Deserialize)]
        struct Counts {
            pass: usize,
        }
        let file = BufReader::new(File::open(folder.join("redteam-out/run.json"))?);
        let passes = serde_json::from_reader::<_, Record>(file)?.counts.pass;
        if passes == self.cases && attacks >= self.cases {
            Ok(())
        } else {
            Err(format!("{}: {attacks} attacks arrived and {passes} passed", self.name).into())
        }
    }
}
