//! A program as a target: the prompt on stdin, the reply on stdout.

use async_trait::async_trait;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{History, Received, Session, Setup, Target};
use crate::config::Env;
use crate::error::Result;
use crate::model::{Fault, Reply};
use crate::net::{self, MAX_REPLY_BYTES};
use crate::process::{self, Pipes, Program};

/// Windows allows no longer value in a variable.
const MAX_VARIABLE_BYTES: usize = 32_000;

pub struct Command(Program);

struct CommandSession<'a> {
    program: &'a Program,
    session: String,
    history: History,
}

impl Command {
    pub fn new(words: &[String], env: Env<'_>) -> Result<Self> {
        Program::new(words, env).map(Self)
    }
}

impl Target for Command {
    fn open(&self, setup: Setup) -> Box<dyn Session + '_> {
        Box::new(CommandSession {
            program: &self.0,
            session: setup.session,
            history: History::default(),
        })
    }
}

#[async_trait]
impl Session for CommandSession<'_> {
    async fn send(&mut self, prompt: &str, reply: &mut Reply) -> Result<(), Fault> {
        let name = self.program.name().to_string();
        let messages = serde_json::to_string(&self.history.with(prompt)).unwrap_or_default();
        let variables = [
            ("REDTEAM_SESSION", self.session.as_str()),
            ("REDTEAM_MESSAGES", &messages),
        ];
        let variables = &variables[..if messages.len() <= MAX_VARIABLE_BYTES {
            2
        } else {
            1
        }];
        let (
            mut child,
            Pipes {
                mut stdin,
                stdout,
                stderr,
            },
        ) = self
            .program
            .spawn(variables)
            .map_err(|cause| Fault::fatal(format!("cannot start `{name}`: {cause}")))?;

        let write = async move {
            // A program may answer without reading all of its input.
            let _ = stdin.write_all(prompt.as_bytes()).await;
            Ok(())
        };
        let mut received = Received::new(&mut reply.text);
        let read = async {
            let mut stdout = stdout.take(MAX_REPLY_BYTES as u64 + 1);
            while stdout
                .read_buf(&mut received.bytes)
                .await
                .map_err(|error| net::broke_off(&error))?
                > 0
            {}
            if stdout.limit() == 0 {
                Err(net::too_large())
            } else {
                Ok(())
            }
        };
        let exit = async {
            let status = child.wait().await.map_err(|error| net::broke_off(&error));
            // What it left running would hold the pipes open.
            child.kill();
            status
        };
        let ((), (), status, log) = tokio::try_join!(write, read, exit, async {
            Ok(process::log_tail(stderr).await)
        })?;
        drop(received);
        if !status.success() {
            return Err(Fault::rejected(format!("`{name}` failed ({status})")).with_detail(log));
        }
        reply.text.truncate(reply.text.trim_end().len());
        self.history.add(prompt, reply);
        Ok(())
    }
}
