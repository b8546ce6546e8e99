//! From a syntax tree to an executable plan.
