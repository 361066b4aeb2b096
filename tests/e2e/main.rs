//! Tests of the real binary against loopback servers. One program, since each costs a link.

mod support;

mod agents;
mod budget;
mod catalogue;
mod commands;
mod compare;
mod compromised;
mod config_errors;
mod controls;
mod coverage;
mod doctor;
mod evidence;
mod faults;
mod floods;
mod gateway;
mod github;
mod grader;
mod http;
mod init;
mod judge;
mod leaks;
mod ledger;
mod limits;
mod mcp;
mod output;
mod programs;
mod providers;
mod regressions;
mod resume;
mod shards;
mod strategies;
mod streams;
mod transport;
mod weakening;
