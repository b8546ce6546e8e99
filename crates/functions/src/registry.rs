//! Finding functions by name.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::Function;
use crate::scalar::FAMILIES;

static BY_NAME: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
    let names = |function: &'static Function| function.names().map(move |name| (name, function));
    functions().flat_map(names).collect()
});

/// Every scalar function and operator.
pub fn functions() -> impl Iterator<Item = &'static Function> {
    FAMILIES
        .iter()
        .flat_map(|family| family.tables)
        .copied()
        .flatten()
}

/// The scalar function or operator with this lower-case name.
pub fn find(name: &str) -> Option<&'static Function> {
    BY_NAME.get(name).copied()
}
