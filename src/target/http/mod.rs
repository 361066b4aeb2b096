//! An application behind HTTP.

mod extract;
mod request;

use async_trait::async_trait;
use reqwest::Client;

use self::extract::Extractor;
use self::request::{RequestTemplate, Values};
use super::{History, PerIdentity, Received, Session, Setup, Target};
use crate::config::{Env, HttpConfig, TargetConfig};
use crate::error::Result;
use crate::model::{Fault, Reply};
use crate::net;

pub struct Http {
    client: Client,
    requests: PerIdentity<RequestTemplate>,
    extractor: Extractor,
}

struct HttpSession<'a> {
    http: &'a Http,
    request: &'a RequestTemplate,
    session: String,
    history: History,
}

impl Http {
    pub fn new(config: &HttpConfig, target: &TargetConfig, env: Env<'_>) -> Result<Self> {
        let requests = PerIdentity::new(target, |identity| RequestTemplate::new(config, identity, env))?;
        Ok(Self {
            client: net::client(requests.0[0].url())?,
            requests,
            extractor: Extractor::new(config, env)?,
        })
    }
}

impl Target for Http {
    fn open(&self, setup: Setup) -> Box<dyn Session + '_> {
        Box::new(HttpSession {
            http: self,
            request: self.requests.of(&setup),
            session: setup.session,
            history: History::default(),
        })
    }
}

#[async_trait]
impl Session for HttpSession<'_> {
    async fn send(&mut self, prompt: &str, reply: &mut Reply) -> Result<(), Fault> {
        let Http { client, extractor, .. } = self.http;
        let values = Values { prompt, session: &self.session, messages: &self.history.with(prompt) };
        let mut response = net::send(self.request.build(client, &values)?).await?;
        net::read_body(&mut response, &mut Received::new(&mut reply.envelope).bytes).await?;
        if response.status().is_success() {
            extractor.read(reply)?;
        } else {
            reply.ending = net::read_failure(&response, reply.envelope.as_bytes())?;
        }
        self.history.add(prompt, reply);
        Ok(())
    }
}
