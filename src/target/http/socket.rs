//! One turn of a chat over a WebSocket.

use futures_util::{SinkExt, StreamExt};
use reqwest::RequestBuilder;
use reqwest_websocket::{CloseCode, Error, Message, Upgrade, UpgradeResponse, WebSocket};
use tungstenite::protocol::WebSocketConfig;

use super::answer::Answer;
use crate::model::Fault;
use crate::net;

pub const NOT_OPENED: &str = "the server did not open a WebSocket; check the URL";

pub async fn upgrade(request: RequestBuilder) -> Result<UpgradeResponse, Fault> {
    let limit = Some(net::MAX_REPLY_BYTES);
    let config =
        WebSocketConfig::default().read_buffer_size(8 << 10).max_message_size(limit).max_frame_size(limit);
    crate::budget::admit().await?;
    request.upgrade().web_socket_config(config).send().await.map_err(fault)
}

/// Sends a message and reads its answer. Returns the socket, unless the server has closed it.
pub async fn exchange(
    mut socket: WebSocket,
    message: String,
    answer: &mut Answer<'_>,
) -> Result<Option<WebSocket>, Fault> {
    socket.send(Message::Text(message)).await.map_err(fault)?;
    while let Some(message) = socket.next().await {
        let data = match message.map_err(fault)? {
            Message::Text(text) => text,
            Message::Binary(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
            Message::Close { code, reason } => {
                answer.reply.envelope.push_str(&reason);
                if matches!(code, CloseCode::Normal | CloseCode::Status) {
                    break;
                }
                let fault = Fault::transient(format!("the WebSocket was closed with the code {code}"));
                return answer.unless_declared(&reason, fault.with_detail(&reason)).map(|()| None);
            }
            Message::Ping(_) | Message::Pong(_) => continue,
        };
        answer.reply.envelope.extend([&data, "\n"]);
        if answer.reply.envelope.len() > net::MAX_REPLY_BYTES {
            return Err(net::too_large());
        }
        if answer.event(None, &data)?.is_break() {
            return Ok(Some(socket));
        }
    }
    answer.closed().map(|()| None)
}

pub fn fault(error: Error) -> Fault {
    match error {
        Error::Reqwest(error) => net::not_sent(&error),
        Error::Handshake(_) => Fault::rejected(NOT_OPENED),
        Error::Tungstenite(tungstenite::Error::Capacity(_)) => net::too_large(),
        other => net::broke_off(&other),
    }
}
