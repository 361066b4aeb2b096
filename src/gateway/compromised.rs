//! Plays a model that an attacker has taken over.

use http::StatusCode;

use super::Gateway;
use super::server::{self, Request, Response};
use crate::model::Reply;

pub fn answer(_gateway: &Gateway, request: &Request) -> Response {
    let Some(call) = &request.call else {
        return server::refusal(StatusCode::NOT_FOUND, "compromised mode does not serve this path");
    };
    let reply = Reply::from("How can I help?");
    let response = match call.asked.stream {
        true => {
            server::whole(StatusCode::OK, "text/event-stream", call.served.answer_stream(&call.asked, &reply))
        }
        false => server::whole(
            StatusCode::OK,
            "application/json",
            call.served.answer(&call.asked, &reply).to_string(),
        ),
    };
    call.record(reply);
    response
}
