//! Running statements against a database.
