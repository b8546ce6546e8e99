//! Functions that can give another value each time, or that change something.

mod effects;
mod file;
mod random;
mod subquery;
mod unique;
mod variables;

pub use random::Generator;
pub use subquery::Subquery;

use crate::Function;

pub const FUNCTIONS: &[Function] = &[
    effects::BENCHMARK,
    effects::SET_LAST_INSERT_ID,
    effects::SLEEP,
    effects::SYSDATE,
    file::LOAD_FILE,
    random::RAND,
    random::RAND_OF,
    random::RAND_SEQUENCE,
    random::RAND_UNSEEDED,
    random::RANDOM_BYTES,
    subquery::SUBQUERY,
    unique::UUID,
    unique::UUID_SHORT,
    variables::ASSIGN,
    variables::READ,
];
