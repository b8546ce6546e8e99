//! Files and tables as sources, and result writers.
