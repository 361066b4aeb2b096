//! One conversation with an application: its set-up, its id, and its turns.

use async_trait::async_trait;
use futures_util::TryStreamExt;
use reqwest::Response;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderValue, SET_COOKIE};
use reqwest_websocket::WebSocket;
use serde_json::Value;

use super::browser::{Browser, Received};
use super::path::Event;
use super::placeholders::Values;
use super::request::{Outgoing, Template};
use super::rules::Until;
use super::{Http, User, body, socket};
use crate::model::{Ending, Fault, Reply};
use crate::net;
use crate::target::{self, History, Session};
use crate::wire::shape;

pub struct HttpSession<'a> {
    http: &'a Http,
    user: &'a User,
    browser: Browser<'a>,
    /// The request that has yet to open the conversation.
    setup: Option<&'a Template>,
    /// Our own id, which the server's replaces under `session.id`.
    own_id: Value,
    issued_id: Value,
    /// An id from the set-up stays, whatever later replies hold in its place.
    id_is_fixed: bool,
    history: History,
    socket: Option<WebSocket>,
}

#[async_trait]
impl Session for HttpSession<'_> {
    async fn send(&mut self, prompt: &str, reply: &mut Reply) -> Result<(), Fault> {
        if let Some(setup) = self.setup {
            (self.set_up(setup).await)
                .map_err(|fault| Fault { message: format!("`session.setup`: {}", fault.message), ..fault })?;
            self.setup = None;
        }
        let issued = self.ask(prompt, reply).await?;
        if let Some(id) = issued.filter(|_| !self.id_is_fixed) {
            self.issued_id = id;
        }
        if let Some(path) = &self.http.rules.session_id
            && self.issued_id.is_null()
            && !reply.is_empty()
            && reply.ending != Ending::Blocked
        {
            let path = &path.written;
            return Err(Fault::unreadable(format!("`session.id: {path}` finds no id in the answer")));
        }
        self.history.add(prompt, reply);
        Ok(())
    }

    fn context_bytes(&self) -> usize {
        self.history.0.iter().map(|message| message.content.len()).sum()
    }

    fn describe(&self, prompt: &str) -> String {
        let request = match self.request(prompt) {
            Ok(request) => request,
            Err(fault) => return fault.message,
        };
        let token = self.user.auth.as_ref().map(|_| HeaderValue::from_static("Bearer [credential]"));
        let mut text = format!("{} {}\n", request.method, request.url);
        if self.user.chat.endpoint.is_socket {
            text += "upgrade: websocket\n";
        }
        for (name, value) in &self.browser.headers(&request, token.as_ref()) {
            text += &format!("{name}: {}\n", String::from_utf8_lossy(value.as_bytes()));
        }
        self.http.redactor.redact(format!("{text}\n{}", request.body.unwrap_or_default()).trim_end())
    }
}

impl<'a> HttpSession<'a> {
    pub(super) fn new(http: &'a Http, user: &'a User, id: String) -> Self {
        Self {
            http,
            user,
            browser: Browser::new(&http.redactor),
            setup: user.setup.as_ref(),
            own_id: id.into(),
            issued_id: Value::Null,
            id_is_fixed: false,
            history: History::default(),
            socket: None,
        }
    }

    fn request(&self, prompt: &str) -> Result<Outgoing, Fault> {
        let session = if self.http.rules.session_id.is_some() { &self.issued_id } else { &self.own_id };
        let (messages, variables) = (&self.history.with(prompt), &self.user.variables);
        self.user.chat.fill(&Values { prompt, session, messages, variables })
    }

    async fn set_up(&mut self, setup: &Template) -> Result<(), Fault> {
        let User { chat, auth, variables, .. } = self.user;
        let request = setup.fill(&Values { prompt: "", session: &self.own_id, messages: &[], variables })?;
        let auth = auth.as_deref().filter(|_| {
            setup.endpoint.shares_origin(&chat.endpoint) && !request.headers.contains_key("authorization")
        });
        let mut response = self.browser.send(&setup.endpoint, &request, auth).await?.into_response();
        let mut body = Vec::new();
        net::read_body(&mut response, &mut body).await?;
        // A login form answers by setting a cookie and sending the browser on.
        let is_login =
            matches!(response.status().as_u16(), 302 | 303) && response.headers().contains_key(SET_COOKIE);
        if !response.status().is_success() && !is_login {
            return Err(super::failure(&response, &body));
        }
        let event = Event::new(serde_json::from_slice(&body).unwrap_or_default());
        if let Some(meaning) = net::error_in(event.value()) {
            return Err(meaning.err().unwrap_or_else(|| Fault::rejected("it was blocked")));
        }
        if let Some(id) = self.http.rules.session_id_in(&event) {
            self.http.redactor.hide_issued(id.as_str().unwrap_or_default());
            (self.issued_id, self.id_is_fixed) = (id, true);
        } else if self.http.rules.session_id.is_some() && chat.endpoint.path_mentions("session") {
            let found = shape(event.value());
            return Err(Fault::unreadable(format!(
                "`session.id` finds no id in the answer, which is {found}"
            )));
        }
        Ok(())
    }

    /// Returns the session id that came with the answer.
    async fn ask(&mut self, prompt: &str, reply: &mut Reply) -> Result<Option<Value>, Fault> {
        let (User { chat, auth, .. }, request) = (self.user, self.request(prompt)?);
        // Only a whole answer puts it back: the rest of a broken one would be taken for the next.
        let socket = match self.socket.take() {
            Some(socket) => socket,
            None if self.has_lost_its_memory() => {
                return Err(Fault::rejected("the WebSocket closed in the middle of the conversation"));
            }
            None => match self.browser.send(&chat.endpoint, &request, auth.as_deref()).await? {
                Received::Socket(upgrade) => upgrade.into_websocket().await.map_err(socket::fault)?,
                Received::Response(response) => return self.read(response, reply).await,
            },
        };
        let mut answer = self.http.answer(reply);
        self.socket = socket::exchange(socket, request.body.unwrap_or_default(), &mut answer).await?;
        answer.finish()?;
        Ok(answer.session_id)
    }

    /// Whether a new socket would be a new conversation, in which the earlier turns never happened.
    fn has_lost_its_memory(&self) -> bool {
        let chat = &self.user.chat;
        chat.endpoint.is_socket
            && !self.history.0.is_empty()
            && !matches!(self.http.rules.until, Until::Close)
            && !chat.mentions("session")
            && !chat.mentions("messages")
    }

    async fn read(&mut self, mut response: Response, reply: &mut Reply) -> Result<Option<Value>, Fault> {
        let (rules, status) = (&self.http.rules, response.status());
        let is_declared = rules.blocked.status.contains(&status.as_u16());
        if is_declared || !status.is_success() {
            net::read_body(&mut response, &mut target::Received::new(&mut reply.envelope).bytes).await?;
            reply.ending = if is_declared || rules.says_blocked(&reply.envelope) {
                Ending::Blocked
            } else {
                net::read_failure(&response, reply.envelope.as_bytes())?
            };
            return Ok(None);
        }
        if self.user.chat.endpoint.is_socket {
            return Err(Fault::rejected(socket::NOT_OPENED));
        }
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        if header(CONTENT_ENCODING).is_some_and(|name| ["br", "zstd", "deflate", "compress"].contains(&name))
        {
            return Err(Fault::unreadable("the answer is compressed, and not with gzip"));
        }
        let content_type = header(CONTENT_TYPE).unwrap_or_default().to_owned();
        let chunks = response.bytes_stream().map_err(|error| net::broke_off(&error));
        body::read(&content_type, chunks, self.http.answer(reply)).await
    }
}
