//! The MySQL wire protocol.
//!
//! A [`Server`] gives each client a thread and a session. The client logs in as `root` with
//! `caching_sha2_password` and then sends commands, whose results stream back as the engine
//! produces them: as text, or in binary for a prepared statement. There is no TLS or compression.

mod auth;
mod connection;
mod listener;
mod login;
mod protocol;
mod responder;
mod statements;

pub use auth::{Password, generate_password};
pub use listener::{Config, Server};
