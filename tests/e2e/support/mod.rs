//! A scriptable server, and a throwaway project in which the binary runs.

mod project;
mod response;
mod server;

pub use project::{Finished, Project, REPORTS};
pub use response::Response;
pub use server::{Request, Server};
