//! The MySQL wire protocol.
//!
//! A [`Server`] gives each client a thread and a session. The client logs in as `root` with
//! `caching_sha2_password` and then sends commands, whose results stream back in the text
//! protocol as the engine produces them. There is no TLS, compression or prepared statement.

mod auth;
mod connection;
mod listener;
mod login;
mod protocol;

pub use auth::{Password, generate_password};
pub use listener::{Config, Server};
