//! Tests of the chips through their ports.
