//! Memory pools and reservations.
