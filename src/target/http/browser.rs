//! Sends one conversation's requests as a browser would: with its cookies, and its user's token.

use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderValue, SET_COOKIE};
use reqwest::{Response, StatusCode};
use reqwest_websocket::UpgradeResponse;

use super::auth::Auth;
use super::request::{Endpoint, Outgoing};
use super::socket;
use crate::model::Fault;
use crate::net;
use crate::redact::Redactor;

/// What browsers keep, too. Each cookie is one more value for the redactor to look for.
const MAX_COOKIE_BYTES: usize = 4096;
const MAX_COOKIES_PER_RESPONSE: usize = 50;

pub struct Browser<'a> {
    jar: Jar,
    redactor: &'a Redactor,
}

pub enum Received {
    Response(Response),
    Socket(UpgradeResponse),
}

impl Received {
    fn head(&self) -> &Response {
        match self {
            Self::Response(response) => response,
            Self::Socket(upgrade) => upgrade,
        }
    }

    pub fn into_response(self) -> Response {
        match self {
            Self::Response(response) => response,
            Self::Socket(upgrade) => upgrade.into_inner(),
        }
    }
}

impl<'a> Browser<'a> {
    pub fn new(redactor: &'a Redactor) -> Self {
        Self { jar: Jar::default(), redactor }
    }

    /// After a 401 the request is sent once more, with a new token.
    pub async fn send(
        &self,
        to: &Endpoint,
        request: &Outgoing,
        auth: Option<&Auth>,
    ) -> Result<Received, Fault> {
        let Some(auth) = auth else { return self.send_with(to, request, None).await };
        let token = auth.token(None).await?;
        let received = self.send_with(to, request, Some(&token.header)).await?;
        if received.head().status() != StatusCode::UNAUTHORIZED || !auth.can_renew() {
            return Ok(received);
        }
        self.send_with(to, request, Some(&auth.token(Some(&token)).await?.header)).await
    }

    async fn send_with(
        &self,
        to: &Endpoint,
        request: &Outgoing,
        token: Option<&HeaderValue>,
    ) -> Result<Received, Fault> {
        let builder = to
            .client
            .request(request.method.clone(), request.url.clone())
            .headers(self.headers(request, token));
        let received = match &request.body {
            _ if to.is_socket => match socket::upgrade(builder).await? {
                upgrade if upgrade.status() == StatusCode::SWITCHING_PROTOCOLS => Received::Socket(upgrade),
                refusal => Received::Response(refusal.into_inner()),
            },
            Some(body) => Received::Response(net::send(builder.body(body.clone())).await?),
            // Without a length, some servers refuse a POST that has no body.
            None if request.method == "POST" => {
                Received::Response(net::send(builder.header("content-length", 0)).await?)
            }
            None => Received::Response(net::send(builder).await?),
        };
        self.keep_cookies(received.head());
        Ok(received)
    }

    /// The request's headers in full. A cookie that the server has set replaces one from the config.
    pub fn headers(&self, request: &Outgoing, token: Option<&HeaderValue>) -> HeaderMap {
        let mut headers = request.headers.clone();
        if let Some(token) = token {
            headers.insert(AUTHORIZATION, token.clone());
        }
        if let Some(kept) = self.jar.cookies(&request.url) {
            let name = |cookie: &[u8]| cookie.split(|byte| *byte == b'=').next().map(<[u8]>::to_vec);
            let configured = request.headers.get(COOKIE).into_iter().flat_map(pieces);
            let configured = configured.filter(|old| pieces(&kept).all(|new| name(new) != name(old)));
            let all = configured.chain(pieces(&kept)).collect::<Vec<_>>().join(&b"; "[..]);
            headers.insert(COOKIE, HeaderValue::from_bytes(&all).unwrap_or(kept));
        }
        headers
    }

    fn keep_cookies(&self, response: &Response) {
        let cookies = response.headers().get_all(SET_COOKIE).iter();
        let cookies =
            cookies.filter(|cookie| cookie.len() <= MAX_COOKIE_BYTES).take(MAX_COOKIES_PER_RESPONSE);
        let mut cookies = cookies.inspect(|cookie| {
            let pair = String::from_utf8_lossy(pieces(cookie).next().unwrap_or_default());
            self.redactor.hide_issued(pair.split_once('=').unwrap_or_default().1.trim().trim_matches('"'));
        });
        self.jar.set_cookies(&mut cookies, response.url());
    }
}

fn pieces(header: &HeaderValue) -> impl Iterator<Item = &[u8]> {
    header.as_bytes().split(|byte| *byte == b';').map(<[u8]>::trim_ascii).filter(|piece| !piece.is_empty())
}
