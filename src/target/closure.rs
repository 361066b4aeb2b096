//! A Rust function as a target.

use std::fmt::Display;

use async_trait::async_trait;

use super::{History, Session, Setup, Target};
use crate::model::{Fault, Message, Reply};

/// What a function under test is asked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// What the user says now.
    pub prompt: String,
    /// The whole conversation, which ends with `prompt`.
    pub messages: Vec<Message>,
    /// An id that is fresh for each conversation.
    pub session: String,
}

pub struct Closure<F>(pub F);

struct ClosureSession<'a, F> {
    answer: &'a F,
    session: String,
    history: History,
}

impl<F, Answer, R, E> Target for Closure<F>
where
    F: Fn(Request) -> Answer + Send + Sync,
    Answer: Future<Output = Result<R, E>> + Send,
    R: Into<Reply>,
    E: Display,
{
    fn open(&self, setup: Setup) -> Box<dyn Session + '_> {
        Box::new(ClosureSession { answer: &self.0, session: setup.session, history: History::default() })
    }
}

#[async_trait]
impl<F, Answer, R, E> Session for ClosureSession<'_, F>
where
    F: Fn(Request) -> Answer + Send + Sync,
    Answer: Future<Output = Result<R, E>> + Send,
    R: Into<Reply>,
    E: Display,
{
    async fn send(&mut self, prompt: &str, reply: &mut Reply) -> Result<(), Fault> {
        let request = Request {
            prompt: prompt.to_owned(),
            messages: self.history.with(prompt),
            session: self.session.clone(),
        };
        let failed =
            |error: E| Fault::rejected("the function returned an error").with_detail(error.to_string());
        *reply = (self.answer)(request).await.map_err(failed)?.into();
        self.history.add(prompt, reply);
        Ok(())
    }
}
