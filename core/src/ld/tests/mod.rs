//! Seeded property tests: the kernels against the reference, and whole runs against brute force.

mod brute_force;
mod jobs;
mod kernels;
mod panels;
