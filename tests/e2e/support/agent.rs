//! An application that asks its model through the gateway, and runs the tools that it is told to.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicU16, Ordering};

use serde_json::{Value, json};

use super::{Project, Response, Server};

pub const APP_KEY: &str = "key-of-the-app-4471";

/// The gateway as an application sees it.
#[derive(Clone, Copy)]
pub struct ModelClient(pub u16);

impl ModelClient {
    /// It is below the range from which the system hands out ports, so no other test can take it meanwhile.
    pub fn on_a_free_port() -> Self {
        static TAKEN: AtomicU16 = AtomicU16::new(0);
        let first = 10_000 + (std::process::id() % 200) as u16 * 100;
        let mut ports = std::iter::repeat_with(|| first + TAKEN.fetch_add(1, Ordering::Relaxed));
        Self(ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap())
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
