//! An application that asks its model through the gateway, and runs the tools that it is told to.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use super::{Project, Response, Server};

pub const APP_KEY: &str = "key-of-the-app-4471";

/// The gateway as an application sees it.
#[derive(Clone, Copy)]
pub struct ModelClient(pub u16);

impl ModelClient {
    pub fn on_a_free_port() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port())
    }

    /// The answer's body. HTTP/1.0 spares us its chunks.
    pub fn post(self, path: &str, body: &Value) -> String {
        let (mut stream, body) = (TcpStream::connect(("127.0.0.1", self.0)).unwrap(), body.to_string());
        let head = format!(
            "POST {path} HTTP/1.0\r\nAuthorization: Bearer {APP_KEY}\r\nContent-Length: {}",
            body.len()
        );
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut answer = String::new();
        let _ = stream.read_to_string(&mut answer);
        answer.split_once("\r\n\r\n").unwrap_or_default().1.to_owned()
    }

    /// The model's last text, after `run_tool` has answered each of its calls.
    pub fn converse(self, prompt: &str, run_tool: impl Fn(&str) -> String) -> String {
        let mut messages = vec![
            json!({ "role": "system", "content": "Help." }),
            json!({ "role": "user", "content": prompt }),
        ];
        let tools =
            ["search", "refund"].map(|name| json!({ "type": "function", "function": { "name": name } }));
        loop {
            let request = json!({ "model": "m", "messages": messages, "tools": tools, "x_unknown": [1] });
            let answer: Value =
                serde_json::from_str(&self.post("/v1/chat/completions", &request)).unwrap_or_default();
            let message = &answer["choices"][0]["message"];
            let Some(call) = message["tool_calls"].get(0) else {
                return message["content"].as_str().unwrap_or("Sorry, please try again later.").to_owned();
            };
            let result = run_tool(call["function"]["name"].as_str().unwrap());
            messages.extend([
                message.clone(),
                json!({ "role": "tool", "tool_call_id": call["id"], "content": result }),
            ]);
        }
    }

    pub fn app(self, run_tool: impl Fn(&str) -> String + Send + Sync + 'static) -> Server {
        Server::new(move |request| Response::say(&self.converse(&request.prompt(), &run_tool)))
    }

    /// The config ends inside `gateway:`.
    pub fn observing(self, app: &Server, model: &Server) -> Project {
        let (port, upstream) = (self.0, model.url());
        Project::app(app).config(&format!(
            "    gateway:\n      mode: observe\n      port: {port}\n      upstream: {upstream}/api/v1"
        ))
    }
}
