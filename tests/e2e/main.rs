//! Tests of the real binary against loopback servers. One program, since each costs a link.

mod support;

mod smoke;
