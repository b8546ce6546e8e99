//! The names of months and days.

use porpoise_types::convert::Reading;
use porpoise_types::temporal::{Date, Names};
use porpoise_types::text::Charset;
use porpoise_types::{DataType, Result, Settings, TextKind};
use porpoise_vector::{Flat, NullBuffer, Strings, StringsBuilder};

use crate::declare::{Binding, Call, Kernel};
use crate::scalar::temporal::text_type;

/// A list in the session's language.
pub fn list(names: Names, charset: Charset, settings: &Settings) -> Strings {
    let mut list = StringsBuilder::with_capacity(0, 0);
    for name in settings.time_names.names(names) {
        list.push(&charset.convert(name.as_bytes(), Charset::Utf8mb4));
    }
    list.finish()
}

pub fn result_type(call: &mut Binding<'_>, reading: Reading, names: Names) -> Result<DataType> {
    call.date_arg(0, reading)?;
    let charset = call.settings.collation.charset();
    let list = list(names, charset, call.settings);
    let longest = list.iter().map(|name| charset.char_count(name)).max();
    Ok(text_type(
        TextKind::Varying,
        longest.unwrap_or(0) as u32,
        call.settings,
    ))
}

/// Every row points into the one list, so no text is copied.
pub fn kernel(
    call: &Call<'_>,
    names: Names,
    position: impl Fn(Date) -> Option<u32> + Send + Sync + 'static,
) -> Result<Kernel> {
    let list = list(names, call.result_type().charset(), call.settings);
    Kernel::total(move |batch| {
        let dates = batch.values(0).exact();
        // No name is empty, so the empty extent can stand for NULL.
        let extent = |&date| list.extents().get(position(Date(date))? as usize).copied();
        let extents: Vec<u64> = dates.iter().map(|date| extent(date).unwrap_or(0)).collect();
        let nulls = extents
            .contains(&0)
            .then(|| extents.iter().map(|&it| it != 0).collect::<NullBuffer>());
        Flat::new(Strings::new(extents, list.data().clone()), nulls)
    })
}
