//! An analytical SQL engine that gives MySQL's answers.
//!
//! Open a [`Database`], take a [`Connection`] to it, and send it MySQL's SQL. A Parquet file is a
//! table too: `SELECT COUNT(*) FROM 'sales/*.parquet'`.
//!
//! ```
//! use porpoise::Database;
//!
//! let database = Database::in_memory()?;
//! let mut connection = database.connect();
//! connection.execute("CREATE TABLE sales (city VARCHAR(20), amount DECIMAL(8, 2))")?;
//! connection.execute("INSERT INTO sales VALUES ('Zürich', 1.10), ('ZURICH', 2.25)")?;
//!
//! let result = connection.query("SELECT city, SUM(amount) AS total FROM sales GROUP BY city")?;
//! assert_eq!(result.columns(), ["city", "total"]);
//! let row = &result.rows()[0];
//! assert_eq!(row.text(0).as_deref(), Some("Zürich"));
//! assert_eq!(row.text(1).as_deref(), Some("3.35"));
//!
//! let error = connection.query("SELECT price FROM sales").unwrap_err();
//! assert_eq!((error.number(), error.sql_state()), (1054, "42S22"));
//! # Ok::<(), porpoise::Error>(())
//! ```

#![warn(missing_docs)]

mod connection;
mod error;
mod result;
mod stack;

pub use connection::{Connection, Database};
pub use error::Error;
pub use result::{QueryResult, Row};
