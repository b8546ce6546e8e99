//! Column names for formats whose readers look columns up by name.

use std::collections::{HashMap, HashSet};

use porpoise_types::Field;

/// The names of the fields, with a second `a` renamed to `a_2` or the next that no column has.
pub fn unique_names(fields: &[Field]) -> Vec<String> {
    let names: HashSet<&str> = fields.iter().map(|field| field.name.as_str()).collect();
    let mut last_numbers: HashMap<&str, usize> = HashMap::new();
    let mut keys = Vec::with_capacity(fields.len());
    for Field { name, .. } in fields {
        let number = last_numbers.entry(name).or_default();
        *number += 1;
        let mut key = name.clone();
        if *number > 1 {
            while names.contains(format!("{name}_{number}").as_str()) {
                *number += 1;
            }
            key = format!("{name}_{number}");
        }
        keys.push(key);
    }
    keys
}
