//! A small HTTP server on loopback.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::TcpListener;

/// Answers each JSON request with `answer` on a free port, until the runtime ends.
pub async fn json<F>(answer: impl Fn(Value) -> F + Copy + Send + 'static) -> io::Result<SocketAddr>
where
    F: Future<Output = Value> + Send,
{
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let service = move |request: Request<Incoming>| async move {
        let body = Limited::new(request.into_body(), super::MAX_REPLY_BYTES).collect().await;
        let request =
            body.ok().and_then(|body| serde_json::from_slice(&body.to_bytes()).ok()).unwrap_or_default();
        Ok::<_, Infallible>(Response::new(Full::new(Bytes::from(answer(request).await.to_string()))))
    };
    tokio::spawn(connections(listener, service));
    Ok(address)
}

/// Serves each connection with `answer`. Dropping the future closes them all.
pub async fn connections<F, B>(
    listener: TcpListener,
    answer: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static,
) where
    F: Future<Output = Result<Response<B>, Infallible>> + Send + 'static,
    B: Body<Data: Send, Error: std::error::Error + Send + Sync> + Send + 'static,
{
    let mut connections = tokio::task::JoinSet::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Such as a lack of file descriptors, which passes.
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        while connections.try_join_next().is_some() {}
        connections
            .spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(answer.clone())));
    }
}
