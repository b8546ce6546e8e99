//! LOAD_FILE.

use std::fs::File;
use std::io::Read;

use porpoise_types::{Coercibility, Collation, DataType, Result, TextKind, TextType};
use porpoise_vector::Flat;

use crate::declare::{Batch, Function, Kernel, Nulls, Output, Param, Stability, Written};

const RESULT_TYPE: DataType = DataType::Text(TextType {
    kind: TextKind::Large,
    length: 16 << 20,
    collation: Collation::Binary,
    coercibility: Coercibility::Literal,
});

pub const LOAD_FILE: Function = Function::new(
    "load_file",
    &[Param::Text],
    |_| Ok(RESULT_TYPE),
    |_| Kernel::fallible(load_file),
)
.nulls(Nulls::Added)
.stability(Stability::Volatile)
.doc(
    "The bytes of a file, or NULL if it cannot be read. A server reads only under `--files`.",
    &[("load_file('no/such/file')", "NULL")],
);

fn load_file(batch: &Batch<'_>) -> Result<Flat> {
    let context = batch.context;
    let open = |path| context.files.as_ref()?.open(str::from_utf8(path).ok()?);
    batch.strings(0, |row, out| {
        context.control.check()?;
        open(batch.texts(0).get(row)).map_or(Ok(Written::Null), |file| read(file, out))
    })
}

/// Reads no more than was reserved, even of a file that grows meanwhile.
fn read(file: File, out: &mut Output<'_>) -> Result<Written> {
    let Ok(size) = file.metadata().map(|metadata| metadata.len()) else {
        return Ok(Written::Null);
    };
    if !out.make_room(size.try_into().unwrap_or(usize::MAX))? {
        return Ok(Written::TooLong);
    }
    let outcome = file.take(size).read_to_end(out);
    Ok(outcome.map_or(Written::Null, |_| Written::Text))
}
