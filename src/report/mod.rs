//! Pure renderers of the run record.
