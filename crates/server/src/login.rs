//! The connection phase, from the greeting to a client that has proved its password.

use porpoise_session::VERSION;
use porpoise_types::{Code, Collation, Error, Result};

use crate::auth::{self, PLUGIN, Password, Scramble};
use crate::protocol::handshake::{self, Response};
use crate::protocol::{Channel, Failure};

const ACCOUNT: &str = "root";
/// The longest packet that is read from a client that has yet to log in.
const MAX_LOGIN_PACKET: usize = 64 << 10;

/// Greets the client and checks its password. The final OK is the caller's to send.
pub fn authenticate(
    channel: &mut Channel,
    id: u32,
    password: &Password,
) -> Result<Response, Failure> {
    let scramble = auth::generate_scramble()?;
    channel.send(|out| handshake::greeting(out, VERSION, id, &scramble, PLUGIN))?;
    let response = Response::parse(&channel.receive(MAX_LOGIN_PACKET)?)?;
    let answer = answer(channel, &response, &scramble)?;
    check(channel, &response.user, password, &answer, &scramble)?;
    Ok(response)
}

/// The same after `COM_CHANGE_USER`, with a new scramble.
pub fn authenticate_again(
    channel: &mut Channel,
    client: &Response,
    password: &Password,
) -> Result<(), Failure> {
    let scramble = auth::generate_scramble()?;
    let answer = ask(channel, &scramble)?;
    check(channel, &client.user, password, &answer, &scramble)
}

fn check(
    channel: &mut Channel,
    user: &str,
    password: &Password,
    answer: &[u8],
    scramble: &Scramble,
) -> Result<(), Failure> {
    if !(password.is_proved_by(answer, scramble) && user == ACCOUNT) {
        let used = if auth::is_blank(answer) { "NO" } else { "YES" };
        let host = channel.peer()?.ip();
        let message = format!("Access denied for user '{user}'@'{host}' (using password: {used})");
        return Err(Error::new(Code::ACCESS_DENIED, message).into());
    }
    if !password.is_empty() {
        channel.send(handshake::fast_auth_success)?;
    }
    Ok(())
}

fn ask(channel: &mut Channel, scramble: &Scramble) -> Result<Vec<u8>, Failure> {
    channel.send(|out| handshake::switch_plugin(out, PLUGIN, scramble))?;
    channel.receive(MAX_LOGIN_PACKET)
}

/// The client's answer to the scramble, asked for again if it began with another plugin.
fn answer(
    channel: &mut Channel,
    response: &Response,
    scramble: &Scramble,
) -> Result<Vec<u8>, Failure> {
    match response.plugin.as_deref() {
        Some(PLUGIN) => Ok(response.answer.clone()),
        Some(_) => ask(channel, scramble),
        None => {
            let message = format!("Client does not support authentication with {PLUGIN}");
            Err(Error::new(Code::UNSUPPORTED_AUTH_MODE, message).into())
        }
    }
}

/// The collation for a client that announced the one numbered `id`.
pub fn client_collation(id: u16) -> Result<Collation> {
    match Collation::from_id(id) {
        Err(error) if error.code() == Code::UNKNOWN_COLLATION => Ok(Collation::DEFAULT),
        Err(error) => {
            let message = format!(
                "{}. Connect with utf8mb4, as in --default-character-set=utf8mb4",
                error.message()
            );
            Err(Error::new(error.code(), message))
        }
        found => found,
    }
}
