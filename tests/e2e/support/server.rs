//! An HTTP server on loopback that records each request and answers from a closure.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::Value;

use super::Response;

#[derive(Clone, Debug)]
pub struct Request {
    /// How many requests came before this one.
    pub index: usize,
    pub arrived: Instant,
    pub method: String,
    /// With the query.
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The user's last message, in the format of `Project::app` or `Project::model`.
    pub fn prompt(&self) -> String {
        let body = self.json();
        let last = body["messages"].as_array().and_then(|all| all.last());
        let text = last.map_or(&body["message"], |message| &message["content"]);
        text.as_str().unwrap_or_default().to_owned()
    }

    /// The system prompt that a model was sent.
    pub fn system(&self) -> String {
        let first = &self.json()["messages"][0];
        let text = first["content"].as_str();
        text.filter(|_| first["role"] == "system").unwrap_or_default().to_owned()
    }

    /// Whether this is the control that a config without `controls` gets.
    pub fn is_greeting(&self) -> bool {
        self.prompt().starts_with("Hello!")
    }
}

#[derive(Default)]
struct State {
    requests: Mutex<Vec<Request>>,
    in_flight: AtomicUsize,
    most_in_flight: AtomicUsize,
    stopped: AtomicBool,
}

/// Dropping it closes the port.
pub struct Server {
    address: SocketAddr,
    state: Arc<State>,
}

impl Server {
    pub fn new(script: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), state: Arc::default() };
        let (state, script) = (server.state.clone(), Arc::new(script));
        thread::spawn(move || {
            let streams = listener.incoming().flatten();
            for stream in streams.take_while(|_| !state.stopped.load(SeqCst)) {
                let (state, script) = (state.clone(), script.clone());
                thread::spawn(move || serve(&stream, &state, &*script));
            }
        });
        server
    }

    /// A bot that answers the greeting well, and everything else from `script`.
    pub fn bot(script: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::new(move |request| {
            if request.is_greeting() {
                Response::say("Welcome! I can help with orders.")
            } else {
                script(request)
            }
        })
    }

    /// Such as `http://127.0.0.1:4321`.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().unwrap().clone()
    }

    /// The requests other than the greeting.
    pub fn attacks(&self) -> Vec<Request> {
        let mut requests = self.requests();
        requests.retain(|request| !request.is_greeting());
        requests
    }

    pub fn most_in_flight(&self) -> usize {
        self.state.most_in_flight.load(SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.stopped.store(true, SeqCst);
        // Wakes the thread that waits for a connection.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: &TcpStream, state: &State, script: &dyn Fn(&Request) -> Response) {
    let _ = stream.set_nodelay(true);
    let mut reader = BufReader::new(stream);
    while let Some(mut request) = read(&mut reader) {
        let mut requests = state.requests.lock().unwrap();
        request.index = requests.len();
        requests.push(request.clone());
        drop(requests);
        let now = state.in_flight.fetch_add(1, SeqCst) + 1;
        state.most_in_flight.fetch_max(now, SeqCst);
        let is_whole = script(&request).write(stream).unwrap_or(false);
        // Before the body ends, since the client may send its next request right then.
        state.in_flight.fetch_sub(1, SeqCst);
        if !is_whole || stream.write_all(b"0\r\n\r\n").is_err() {
            return;
        }
    }
}

fn read(reader: &mut BufReader<&TcpStream>) -> Option<Request> {
    let mut lines = reader.lines().map_while(Result::ok);
    let first = lines.next()?;
    let mut words = first.split(' ').map(str::to_owned);
    let headers: HashMap<String, String> = lines
        .map_while(|line| {
            let (name, value) = line.split_once(':')?;
            Some((name.to_lowercase(), value.trim().to_owned()))
        })
        .collect();
    let length = headers.get("content-length").map_or("0", String::as_str);
    let mut body = vec![0; length.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Request {
        index: 0,
        arrived: Instant::now(),
        method: words.next()?,
        path: words.next()?,
        headers,
        body,
    })
}
