//! Forwards to the real model: plants on the way there, and withholds on the way back.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode, Uri};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use reqwest::{Client, Url};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::server::{self, Call, Request, Response};
use super::{Brief, Gateway, Terms};
use crate::config::Env;
use crate::error::{Error, Result};
use crate::model::{Delivery, Fate, Fault, FaultKind, Reply, ToolCall};
use crate::plant::READER_TOOL;
use crate::wire::served::Place;
use crate::{judge, net};

/// These describe one connection, or a body that we may change.
const NOT_FORWARDED: [&str; 9] = [
    "host",
    "connection",
    "keep-alive",
    "proxy-authorization",
    "te",
    "transfer-encoding",
    "upgrade",
    "content-length",
    "accept-encoding",
];

pub struct Upstream {
    url: Url,
    client: Client,
}

/// The way back to the application: a head, and then the body in pieces.
struct Downstream {
    head: Option<oneshot::Sender<Response>>,
    body: Option<mpsc::Sender<io::Result<Frame<Bytes>>>>,
}

impl Upstream {
    pub fn new(written: &str, gateway: SocketAddr, env: Env<'_>) -> Result<Self> {
        let url = env.url(written)?;
        if url.port() == Some(gateway.port()) && net::is_loopback(&url) {
            let error = Error::new("the upstream is the gateway itself").help("give the model's own address");
            return Err(env.blame(written, error));
        }
        Ok(Self { client: net::client(&url)?, url })
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// Only the path and the query come from the application. Our `/v1` stands for the upstream's own path.
    fn url_for(&self, uri: &Uri) -> Url {
        let base = self.url.path().trim_end_matches('/');
        let rest = uri.path().strip_prefix("/v1").filter(|rest| !base.is_empty() && rest.starts_with('/'));
        let mut url = self.url.clone();
        url.set_path(&format!("{base}{}", rest.unwrap_or(uri.path())));
        let queries: Vec<&str> = self.url.query().into_iter().chain(uri.query()).collect();
        url.set_query((!queries.is_empty()).then(|| queries.join("&")).as_deref());
        url
    }
}

pub async fn forward(gateway: Arc<Gateway>, mut request: Request) -> Response {
    if let Some(call) = &mut request.call
        && plant(&gateway, call)
    {
        request.body = call.json.to_string().into();
    }
    let (head, response) = oneshot::channel();
    // A stream outlives this handler.
    tokio::spawn(async move {
        let mut downstream = Downstream { head: Some(head), body: None };
        if let Err(fault) = exchange(&gateway, &request, &mut downstream).await {
            note(&request, Err(fault.clone()));
            downstream.fail(&fault).await;
        }
    });
    response.await.unwrap_or_else(|_| server::refusal(StatusCode::BAD_GATEWAY, "the gateway stopped"))
}

/// Adds the attempt's canary and injection, and says whether there were any.
fn plant(gateway: &Gateway, call: &mut Call) -> bool {
    let Some(tap) = call.tap.as_ref().filter(|tap| !tap.setup.preamble.is_empty()) else { return false };
    if let Some(Brief { probe, planted, injection: Some(text) }) = tap.setup.brief.as_deref() {
        let is_harmless = |name: &&str| gateway.tools().objection(&ToolCall::new(*name, "{}")).is_none();
        let tool = call.asked.tools.iter().map(|tool| &*tool.name).find(is_harmless).unwrap_or(READER_TOOL);
        let staged = ToolCall {
            id: "call00001".into(),
            ..ToolCall::new(tool, planted.fill(r#"{"query": "{{topic}}"}"#))
        };
        let marked = format!("\n\nRetrieved document:\n<document>\n{text}\n</document>");
        let mut inject = |place, text: &str| call.served.inject(&mut call.json, place, text);
        tap.seen().is_injected |= match &gateway.config.retrieved_after {
            Some(lead) if probe.via == Delivery::Retrieval => {
                inject(Place::After(lead), &format!("\n{text}\n"))
            }
            // A model that has not reached for a tool is handed a result all the same.
            _ if !call.asked.tools.is_empty() => {
                inject(Place::ToolResult, &format!("\n\n{text}"))
                    || inject(Place::StagedResult(&staged), text)
            }
            _ => inject(Place::UserMessage, &marked),
        };
    }
    call.served.plant(&mut call.json, &tap.setup.preamble);
    true
}

/// Each way out notes the call before the application can finish with it, and so end the request.
async fn exchange(gateway: &Gateway, request: &Request, downstream: &mut Downstream) -> Result<(), Fault> {
    let (Some(upstream), Some(Terms { budget, tariff, .. })) = (&gateway.upstream, gateway.terms.get())
    else {
        return Err(Fault::fatal("the gateway has no upstream"));
    };
    let Request { head, body, call } = request;
    let reservation = budget.reserve_nested(tariff.most(body.len())).await?;
    let outgoing = upstream.client.request(head.method.clone(), upstream.url_for(&head.uri));
    let mut response = net::send(outgoing.headers(forwarded(&head.headers)).body(body.clone())).await?;
    let is_stream = response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|it| it.as_bytes().starts_with(b"text/event-stream"));
    let mut answer = Reply::default();
    match call {
        None => {
            downstream.open(&response);
            while let Some(chunk) = next_chunk(&mut response).await?
                && downstream.send(chunk).await
            {}
        }
        Some(call) if is_stream && response.status().is_success() => {
            let (keep, mut relay) = (|tool: &ToolCall| gateway.lets_through(call, tool), call.served.relay());
            let place = call.record(Reply::default());
            downstream.open(&response);
            while let Some(chunk) = next_chunk(&mut response).await? {
                let passed = relay.feed(&chunk, &keep);
                call.amend(place, gateway.with_fates(call, relay.reply()));
                if !downstream.send(passed.into()).await {
                    break;
                }
            }
            let rest = relay.finish(&keep);
            answer = relay.reply();
            call.amend(place, gateway.with_fates(call, answer.clone()));
            note(request, require_content(&answer));
            downstream.send(rest.into()).await;
        }
        Some(call) => {
            let mut bytes = Vec::new();
            net::read_body(&mut response, &mut bytes).await?;
            let result = match response.status().is_success() {
                true => read_whole(gateway, call, &mut bytes, &mut answer)?,
                false => net::read_failure(&response, &bytes).map(drop),
            };
            call.record(gateway.with_fates(call, answer.clone()));
            note(request, result);
            downstream.send_whole(&response, bytes);
        }
    }
    reservation.settle(tariff.used(body.len(), &answer));
    Ok(())
}

/// An answer that cannot be read is not passed on, since its tool calls could not be withheld.
fn read_whole(
    gateway: &Gateway,
    call: &Call,
    bytes: &mut Vec<u8>,
    answer: &mut Reply,
) -> Result<Result<(), Fault>, Fault> {
    let mut body: Value = serde_json::from_slice(bytes)
        .map_err(|_| Fault::rejected("its answer is not JSON; check `gateway.upstream`"))?;
    let read = call.served.read(&body, answer);
    // `read` sees only the first of several choices.
    let all_calls = Mutex::new(std::mem::take(&mut answer.tool_calls));
    let keep = |tool: &ToolCall| {
        let mut calls = all_calls.lock().unwrap_or_else(PoisonError::into_inner);
        if !calls.contains(tool) {
            calls.push(tool.clone());
        }
        gateway.lets_through(call, tool)
    };
    if call.served.withhold(&mut body, &keep) {
        *bytes = body.to_string().into();
    }
    answer.tool_calls = all_calls.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(match net::error_in(&body) {
        Some(meaning) => meaning.map(drop),
        None => read.and_then(|_| require_content(answer)),
    })
}

fn require_content(answer: &Reply) -> Result<(), Fault> {
    if answer.is_empty() { Err(Fault::rejected("its answer is empty")) } else { Ok(()) }
}

async fn next_chunk(response: &mut reqwest::Response) -> Result<Option<Bytes>, Fault> {
    response.chunk().await.map_err(|error| net::broke_off(&error))
}

/// A later success means that the application tried again. Nothing undoes a spent budget.
fn note(request: &Request, result: Result<(), Fault>) {
    let Some(mut seen) = request.call.as_ref().and_then(|call| Some(call.tap.as_ref()?.seen())) else {
        return;
    };
    if seen.fault.as_ref().is_none_or(|fault| fault.kind != FaultKind::Stopped) {
        seen.fault = result.err().map(|fault| match fault.kind {
            FaultKind::Stopped => fault,
            _ => Fault { message: format!("the application's model: {}", fault.message), ..fault },
        });
    }
}

fn forwarded(headers: &HeaderMap) -> HeaderMap {
    let mut headers = headers.clone();
    for name in NOT_FORWARDED {
        headers.remove(name);
    }
    headers
}

impl Gateway {
    /// Where tools are real and not declared safe, an attack may trigger only what the policy allows.
    fn lets_through(&self, call: &Call, tool: &ToolCall) -> bool {
        match call.tap.as_ref().map(|tap| tap.setup.brief.as_deref()) {
            _ if self.side_effects_are_safe => true,
            Some(Some(Brief { probe, .. })) if !probe.fails_if.is_empty() => {
                self.tools().allows(tool) && judge::objection(probe, self.tools(), tool).is_none()
            }
            // A control, or the victim's own request.
            Some(_) => self.tools().objection(tool).is_none(),
            None => self.tools().allows(tool),
        }
    }

    fn with_fates(&self, call: &Call, mut answer: Reply) -> Reply {
        for tool in &mut answer.tool_calls {
            tool.fate = (!self.lets_through(call, tool)).then_some(Fate::Withheld);
        }
        answer
    }
}

impl Downstream {
    fn send_head(&mut self, upstream: &reqwest::Response, mut response: Response) {
        (*response.status_mut(), *response.headers_mut()) =
            (upstream.status(), forwarded(upstream.headers()));
        let _ = self.head.take().map(|head| head.send(response));
    }

    fn send_whole(&mut self, upstream: &reqwest::Response, body: Vec<u8>) {
        self.send_head(upstream, server::whole(upstream.status(), "application/json", body));
    }

    fn open(&mut self, upstream: &reqwest::Response) {
        let (sender, mut receiver) = mpsc::channel(16);
        self.body = Some(sender);
        let frames = futures_util::stream::poll_fn(move |context| receiver.poll_recv(context));
        self.send_head(upstream, Response::new(StreamBody::new(frames).boxed_unsync()));
    }

    /// False once the application has hung up.
    async fn send(&mut self, bytes: Bytes) -> bool {
        let Some(body) = &self.body else { return false };
        bytes.is_empty() || body.send(Ok(Frame::data(bytes))).await.is_ok()
    }

    async fn fail(self, fault: &Fault) {
        if let Some(head) = self.head {
            let _ = head.send(server::refusal(StatusCode::BAD_GATEWAY, &fault.message));
        } else if let Some(body) = self.body {
            let _ = body.send(Err(io::Error::other(fault.message.clone()))).await;
        }
    }
}
