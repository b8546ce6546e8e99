//! An analytical SQL engine that gives MySQL's answers.
