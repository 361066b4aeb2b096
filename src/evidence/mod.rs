//! Finds sensitive values in text, however they are dressed.
