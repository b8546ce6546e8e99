//! The databases, and the tables and views in each. Names are case-sensitive, as on Linux.

use std::collections::BTreeMap;
use std::sync::Arc;

use porpoise_planner::View;
use porpoise_types::{Code, Collation, Error, Result};

use crate::table::Table;

#[derive(Default)]
pub struct Catalog {
    schemas: BTreeMap<String, Schema>,
}

/// What SQL calls a database.
pub struct Schema {
    /// The default for its tables.
    pub collation: Collation,
    pub entries: BTreeMap<String, Entry>,
}

#[derive(Clone)]
pub enum Entry {
    Table(Arc<Table>),
    View(Arc<View>),
}

impl Catalog {
    /// In order.
    pub fn schema_names(&self) -> impl Iterator<Item = &str> {
        self.schemas.keys().map(String::as_str)
    }

    pub fn schema(&self, name: &str) -> Result<&Schema> {
        self.schemas.get(name).ok_or_else(|| unknown_database(name))
    }

    pub fn schema_mut(&mut self, name: &str) -> Result<&mut Schema> {
        let schema = self.schemas.get_mut(name);
        schema.ok_or_else(|| unknown_database(name))
    }

    pub fn create_schema(&mut self, name: &str, collation: Collation) -> Result<()> {
        if self.schemas.contains_key(name) {
            let message = format!("Can't create database '{name}'; database exists");
            return Err(Error::new(Code::DB_CREATE_EXISTS, message));
        }
        let entries = BTreeMap::new();
        let schema = Schema { collation, entries };
        self.schemas.insert(name.to_owned(), schema);
        Ok(())
    }

    pub fn drop_schema(&mut self, name: &str) -> Result<Schema> {
        self.schemas.remove(name).ok_or_else(|| {
            let message = format!("Can't drop database '{name}'; database doesn't exist");
            Error::new(Code::DB_DROP_EXISTS, message)
        })
    }

    pub fn entry(&self, database: &str, name: &str) -> Result<Entry> {
        let entry = self.schema(database)?.entries.get(name);
        entry.cloned().ok_or_else(|| no_such_table(database, name))
    }
}

pub fn no_such_table(database: &str, name: &str) -> Error {
    let message = format!("Table '{database}.{name}' doesn't exist");
    Error::new(Code::NO_SUCH_TABLE, message)
}

fn unknown_database(name: &str) -> Error {
    Error::new(Code::BAD_DB, format!("Unknown database '{name}'"))
}
