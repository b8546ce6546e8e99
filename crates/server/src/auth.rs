//! `caching_sha2_password`, by its fast path.
//!
//! The client proves that it knows the password by answering a random scramble with
//! `SHA256(password) XOR SHA256(SHA256(SHA256(password)), scramble)`. MySQL can check that only
//! once it has cached the double hash. Porpoise always has it, so it needs neither TLS nor RSA.

use std::{array, io};

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

pub const PLUGIN: &str = "caching_sha2_password";

type Hash = [u8; 32];
pub type Scramble = [u8; 20];

/// What checking a password takes, without the password itself.
pub struct Password {
    /// `None` for the empty password, which clients do not hash.
    double_hash: Option<Hash>,
}

impl Password {
    pub fn new(password: &[u8]) -> Password {
        Password {
            double_hash: (!password.is_empty())
                .then(|| Sha256::digest(Sha256::digest(password)).into()),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.double_hash.is_none()
    }

    pub(crate) fn is_proved_by(&self, answer: &[u8], scramble: &Scramble) -> bool {
        let Some(double_hash) = &self.double_hash else {
            return is_blank(answer);
        };
        let Ok(answer) = Hash::try_from(answer) else {
            return false;
        };
        let mask = Sha256::new_with_prefix(double_hash)
            .chain_update(scramble)
            .finalize();
        let hash: Hash = array::from_fn(|at| answer[at] ^ mask[at]);
        Sha256::digest(hash)[..].ct_eq(double_hash).into()
    }
}

/// Whether the client has no password. Some say so with one zero byte.
pub fn is_blank(answer: &[u8]) -> bool {
    matches!(answer, [] | [0])
}

/// Twenty random characters that a shell, a URL and a command line all take as they are.
pub fn generate_password() -> io::Result<String> {
    const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    let pick = |byte: u8| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]);
    Ok(random_bytes()?.into_iter().map(pick).collect())
}

/// Printable, because some clients read the scramble as a C string or as ASCII.
pub fn generate_scramble() -> io::Result<Scramble> {
    Ok(random_bytes()?.map(|byte| b'0' + byte % 64))
}

fn random_bytes() -> io::Result<Scramble> {
    let mut bytes = Scramble::default();
    getrandom::fill(&mut bytes)?;
    Ok(bytes)
}
