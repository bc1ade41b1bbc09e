//! Holds the end-to-end tests, which are in `tests/end_to_end/` and drive the real binary.
