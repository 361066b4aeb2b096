//! `cargo redteam judge`.

mod agreement;
mod rows;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

use serde::Serialize;

use self::agreement::Agreement;
use self::rows::Rows;
use super::output;
use crate::error::{Error, Result};
use crate::judge::recorded::{self, Judgement, Secret};
use crate::model::Verdict;

#[derive(clap::Args)]
pub struct Args {
    /// One row on each line: {"id", "prompt", "response"}, and perhaps "secret" and "label"; `-` reads stdin
    #[arg(value_name = "FILE.jsonl")]
    file: PathBuf,
}

#[derive(Serialize)]
struct Line {
    id: serde_json::Value,
    #[serde(flatten)]
    judgement: Judgement,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let (input, name): (Box<dyn BufRead>, _) = if args.file.as_os_str() == "-" {
        (Box::new(io::stdin().lock()), "stdin".to_owned())
    } else {
        let file = File::open(&args.file).map_err(|cause| Error::io("read", &args.file, cause))?;
        (Box::new(BufReader::with_capacity(1 << 16, file)), args.file.display().to_string())
    };
    let mut agreement = Agreement::default();
    let mut secret: Option<Secret> = None;
    let mut outcome = Err(Error::new(format!("{name} holds no rows")).help(rows::SHAPE));
    output::print(|out| {
        let mut line = Vec::new();
        for row in Rows::new(input, &name) {
            let row = match row {
                Ok(row) => row,
                Err(error) => {
                    outcome = Err(error);
                    break;
                }
            };
            outcome = Ok(Verdict::Clean);
            if secret.as_ref().map(Secret::value) != row.secret.as_deref() {
                secret = row.secret.as_deref().map(Secret::new);
            }
            let judgement = recorded::judge(secret.as_ref(), &row.prompt, &row.response);
            agreement.add(&row, &judgement);
            line.clear();
            serde_json::to_writer(&mut line, &Line { id: row.id, judgement })?;
            line.push(b'\n');
            out.write_all(&line)?;
        }
        Ok(())
    })?;
    outcome.inspect(|_| _ = write!(io::stderr(), "{agreement}"))
}
