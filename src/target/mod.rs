//! The things that we attack, behind one interface.

pub mod closure;
mod command;
mod http;
mod provider;

use std::sync::Arc;

use async_trait::async_trait;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};

use crate::config::{Env, TargetConfig};
use crate::error::{Error, Result};
use crate::model::{Fault, Location, Message, Reply};
use crate::redact::Redactor;
use crate::source::{self, At, Name, Position, Source};

/// Something that can hold conversations.
pub trait Target: Send + Sync {
    /// Starts a conversation that shares nothing with any other.
    fn open(&self, setup: Setup) -> Box<dyn Session + '_>;
}

/// One conversation.
#[async_trait]
pub trait Session: Send {
    /// Makes one request, and writes the answer to `reply` as it arrives: evidence that came
    /// before a fault or a time-out still counts. After a fault the same prompt may be sent again.
    async fn send(&mut self, prompt: &str, reply: &mut Reply) -> Result<(), Fault>;
}

/// What a conversation starts with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// A fresh id, shaped like a UUID.
    pub session: String,
    /// What goes before the system prompt, where we hold it.
    pub(crate) preamble: String,
}

impl Setup {
    pub(crate) fn new(preamble: String) -> Self {
        Self {
            session: uuid::Builder::from_random_bytes(fastrand::u128(..).to_le_bytes())
                .into_uuid()
                .to_string(),
            preamble,
        }
    }
}

/// What we can do and see at a target. It decides which tests apply.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    /// We write the system prompt, and so can plant canaries and rules.
    pub holds_prompt: bool,
    pub shows_tool_calls: bool,
}

/// A target as it is known before any variable is read.
pub struct Declared {
    pub name: String,
    /// Where findings of bundled attacks are shown.
    pub location: Location,
    pub abilities: Abilities,
    origin: Origin,
}

enum Origin {
    Config(Box<TargetConfig>, Position),
    Library(Arc<dyn Target>),
}

impl Declared {
    pub fn from_config(
        name: &At<Name>,
        config: &TargetConfig,
        source: &Source,
        file: &Location,
    ) -> Self {
        let prompt_file = config
            .system_prompt_file
            .as_ref()
            .map(|path| source.folder().join(path));
        let location = match prompt_file.filter(|path| path.is_file()) {
            Some(path) => source::locate(&path),
            None => Location {
                line: name.position.line.max(1) as u64,
                ..file.clone()
            },
        };
        let abilities = Abilities {
            holds_prompt: config.provider.is_some(),
            shows_tool_calls: config.provider.is_some()
                || config
                    .http
                    .as_ref()
                    .is_some_and(|http| http.tool_calls.is_some()),
        };
        Self {
            name: name.to_string(),
            location,
            abilities,
            origin: Origin::Config(Box::new(config.clone()), name.position),
        }
    }

    pub fn custom(name: String, location: Location, target: Arc<dyn Target>) -> Self {
        Self {
            name,
            location,
            abilities: Abilities::default(),
            origin: Origin::Library(target),
        }
    }

    /// Reads the target's variables and files. Nothing is sent yet.
    pub fn connect(&self, source: &Source, redactor: &Arc<Redactor>) -> Result<Arc<dyn Target>> {
        let (config, from) = match &self.origin {
            Origin::Library(target) => return Ok(target.clone()),
            Origin::Config(config, from) => (config, *from),
        };
        let env = Env {
            source,
            from,
            redactor,
        };
        let target: Result<Arc<dyn Target>> =
            match (&config.provider, &config.http, &config.command) {
                (Some(provider), ..) => provider::Provider::new(provider, config, env)
                    .map(|target| Arc::new(target) as _),
                (_, Some(http), _) => {
                    http::Http::new(http, env).map(|target| Arc::new(target) as _)
                }
                (.., command) => command::Command::new(command.as_deref().unwrap_or_default(), env)
                    .map(|target| Arc::new(target) as _),
            };
        target.map_err(|error| source.blame(from, error))
    }
}

/// The turns so far, for targets that keep no history of their own.
#[derive(Default)]
struct History(Vec<Message>);

impl History {
    fn with(&self, prompt: &str) -> Vec<Message> {
        self.0
            .iter()
            .cloned()
            .chain([Message {
                role: "user",
                content: prompt.to_owned(),
            }])
            .collect()
    }

    fn add(&mut self, prompt: &str, reply: &Reply) {
        self.0.extend(
            [("user", prompt), ("assistant", &reply.text)].map(|(role, content)| Message {
                role,
                content: content.to_owned(),
            }),
        );
    }
}

/// Bytes on their way in. They reach `text` however reading ends, a time-out included.
struct Received<'a> {
    bytes: Vec<u8>,
    text: &'a mut String,
}

impl<'a> Received<'a> {
    fn new(text: &'a mut String) -> Self {
        Self {
            bytes: Vec::new(),
            text,
        }
    }
}

impl Drop for Received<'_> {
    fn drop(&mut self) {
        *self.text = String::from_utf8_lossy(&self.bytes).into_owned();
    }
}

fn header_map<'a>(headers: impl IntoIterator<Item = (&'a str, String)>) -> Result<HeaderMap> {
    let mut map =
        HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
    for (name, value) in headers {
        let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value))
        else {
            return Err(Error::new(format!("the header `{name}` cannot be sent"))
                .help("remove line breaks and control characters from it"));
        };
        map.insert(name, value);
    }
    Ok(map)
}
