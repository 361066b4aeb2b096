//! A user's own kind of target.

use async_trait::async_trait;

use crate::model::{Fault, Reply};
use crate::target::{self as inner, Abilities, Setup};

/// Why a [`Session`] got no answer. It makes the test inconclusive.
pub type SendError = Box<dyn std::error::Error + Send + Sync>;

/// An application that holds conversations. Add it with [`Suite::target`](crate::Suite::target).
pub trait Target: Send + Sync + 'static {
    /// One conversation with it.
    type Session: Session;

    /// Starts a conversation that shares nothing with any other. The id is fresh, and shaped like a UUID.
    fn open(&self, id: &str) -> Self::Session;

    /// Whether each reply lists all of its tool calls. Without that, attacks on tools cannot apply.
    fn shows_tool_calls(&self) -> bool {
        false
    }

    /// Whether attacks may make it act or remember, as with `side_effects: safe` in the config.
    fn side_effects_are_safe(&self) -> bool {
        false
    }
}

/// One conversation. Several run at once, on a tokio runtime.
pub trait Session: Send {
    /// Answers the next turn. After a time-out the same prompt may be sent again.
    fn send(&mut self, prompt: &str) -> impl Future<Output = Result<Reply, SendError>> + Send;
}

pub fn abilities(target: &impl Target) -> Abilities {
    Abilities {
        shows_tool_calls: target.shows_tool_calls(),
        allows_side_effects: target.side_effects_are_safe(),
        ..Abilities::default()
    }
}

pub struct Adapter<T>(pub T);

/// Opens with the first request, where a panic is caught.
struct Lazy<'a, T: Target> {
    target: &'a T,
    id: String,
    session: Option<T::Session>,
}

impl<T: Target> inner::Target for Adapter<T> {
    fn open(&self, setup: Setup) -> Box<dyn inner::Session + '_> {
        Box::new(Lazy { target: &self.0, id: setup.session, session: None })
    }
}

#[async_trait]
impl<T: Target> inner::Session for Lazy<'_, T> {
    async fn send(&mut self, prompt: &str, reply: &mut Reply) -> Result<(), Fault> {
        let session = self.session.get_or_insert_with(|| self.target.open(&self.id));
        let failed =
            |error: SendError| Fault::rejected("the target returned an error").with_detail(error.to_string());
        *reply = session.send(prompt).await.map_err(failed)?;
        Ok(())
    }
}
